// A booking service: streams, records and hash maps under the JVM's compilers.

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

public class Seats {
    static volatile int sink;
    static final int ROWS = 60;
    static final int WIDTH = 40;

    record Request(String name, int size, int row) {}

    record Booking(Request request, int first, long cents) {}

    static List<Request> requests(Random dice) {
        List<Request> all = new ArrayList<>();
        for (int i = 0; i < 400; i++)
            all.add(new Request("guest " + dice.nextInt(150), 1 + dice.nextInt(6), dice.nextInt(ROWS)));
        return all;
    }

    static int findSeats(BitSet taken, Request request) {
        for (int row = request.row(); row < request.row() + ROWS; row++) {
            int start = row % ROWS * WIDTH;
            for (int seat = start, free = 0; seat < start + WIDTH; seat++) {
                free = taken.get(seat) ? 0 : free + 1;
                if (free == request.size())
                    return seat + 1 - free;
            }
        }
        return -1;
    }

    static List<Booking> book(List<Request> requests) {
        // plant: large
        BitSet taken = new BitSet();
        List<Booking> bookings = new ArrayList<>();
        for (ArrayDeque<Request> queue = new ArrayDeque<>(requests); !queue.isEmpty();) {
            Request request = queue.poll();
            int first = findSeats(taken, request);
            if (first < 0)
                continue;
            taken.set(first, first + request.size());
            bookings.add(new Booking(request, first, Math.round(9000 * request.size() / Math.log(3 + first))));
        }
        return bookings;
    }

    static Map<String, Long> bills(List<Booking> bookings) {
        return bookings.stream().collect(
            Collectors.groupingBy(booking -> booking.request().name(), Collectors.summingLong(Booking::cents)));
    }

    static int busiestRow(List<Booking> bookings) {
        // plant: small
        int[] counts = new int[ROWS];
        int busiest = 0;
        for (Booking booking : bookings) {
            int row = booking.first() / WIDTH;
            counts[row] += booking.request().size();
            busiest = counts[row] > counts[busiest] ? row : busiest;
        }
        return busiest;
    }

    static int remember(Map<String, Long> bills, Map<String, Long> owed) {
        // plant: medium
        for (Map.Entry<String, Long> bill : bills.entrySet())
            owed.merge(bill.getKey(), bill.getValue(), Long::sum);
        return owed.size();
    }

    static String letters(Map<String, Long> bills) {
        return bills.entrySet().stream().sorted(Map.Entry.comparingByValue())
            .map(bill -> bill.getKey() + " owes " + bill.getValue() / 100).collect(Collectors.joining("\n"));
    }

    public static void main(String[] arguments) {
        Random dice = new Random(1);
        Map<String, Long> owed = new HashMap<>();
        long sum = 0;
        for (int evening = 0; evening < 30000; evening++) {
            List<Booking> bookings = book(requests(dice));
            Map<String, Long> bills = bills(bookings);
            sum += busiestRow(bookings) + remember(bills, owed) + letters(bills).length();
        }
        System.out.println(sum > 0);
    }
}
