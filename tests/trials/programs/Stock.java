// A warehouse: objects behind interfaces, a priority queue and parsed text under the JVM's compilers.

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;

public class Stock {
    static final int AISLES = 48;
    static int sink;

    interface Rule {
        long fee(Item item);
    }

    static final class Item {
        final String code;
        final int aisle, grams, due;

        Item(String code, int aisle, int grams, int due) {
            this.code = code;
            this.aisle = aisle;
            this.grams = grams;
            this.due = due;
        }
    }

    static final List<Rule> RULES = List.of(item -> item.grams / 7, item -> item.code.endsWith("7") ? 30 : 0,
                                            item -> Math.round(Math.sqrt(item.due)));

    static String manifest(Random dice) {
        StringBuilder text = new StringBuilder();
        for (int line = 0; line < 120; line++)
            text.append("SKU").append(dice.nextInt(4000)).append(';').append(dice.nextInt(AISLES)).append(';')
                .append(50 + dice.nextInt(9000)).append(';').append(dice.nextInt(600)).append('\n');
        return text.toString();
    }

    static List<Item> unpack(String manifest) {
        // plant: large
        List<Item> items = new ArrayList<>();
        for (String line : manifest.split("\n")) {
            String[] fields = line.split(";");
            items.add(new Item(fields[0], Integer.parseInt(fields[1]), Integer.parseInt(fields[2]), Integer.parseInt(fields[3])));
        }
        return items;
    }

    static int walk(List<Item> items) {
        // plant: medium
        PriorityQueue<Item> waiting = new PriorityQueue<>((a, b) -> a.due - b.due);
        waiting.addAll(items);
        int steps = 0;
        for (int at = 0; !waiting.isEmpty();) {
            Item next = waiting.poll();
            steps += Math.abs(next.aisle - at);
            at = next.aisle;
        }
        return steps;
    }

    static long fees(List<Item> items) {
        // plant: small
        long sum = 0;
        for (Item item : items) {
            for (Rule rule : RULES)
                sum += rule.fee(item);
        }
        return sum;
    }

    static int crates(List<Item> items) {
        int[] room = new int[items.size()];
        int used = 0;
        for (Item item : items) {
            int crate = 0;
            while (crate < used && room[crate] < item.grams)
                crate++;
            if (crate == used)
                room[used++] = 12000;
            room[crate] -= item.grams;
        }
        return used;
    }

    static void restock(TreeMap<String, Integer> shelves, List<Item> items) {
        for (Item item : items.subList(0, 30))
            shelves.merge(item.code, 1, Integer::sum);
    }

    public static void main(String[] arguments) {
        Random dice = new Random(1);
        TreeMap<String, Integer> shelves = new TreeMap<>();
        long sum = 0;
        for (int lorry = 0; lorry < 40000; lorry++) {
            List<Item> items = unpack(manifest(dice));
            restock(shelves, items);
            sum += walk(items) + fees(items) + crates(items);
        }
        System.out.println(sum > 0);
    }
}
