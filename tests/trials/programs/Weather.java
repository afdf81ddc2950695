// A weather station's log: arrays of numbers, sorting, dates and formatted text under the JVM's compilers.

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

public class Weather {
    static int sink;

    enum Wind { NORTH, EAST, SOUTH, WEST }

    record Day(LocalDate date, double[] degrees, List<Wind> winds) {}

    static Day measure(Random dice, int number) {
        double[] degrees = new double[288];
        List<Wind> winds = new ArrayList<>();
        for (int i = 0; i < degrees.length; i++) {
            degrees[i] = 9 + 6 * Math.sin(i / 46.0) + dice.nextDouble();
            if (i % 3 == 0)
                winds.add(Wind.values()[dice.nextInt(4)]);
        }
        return new Day(LocalDate.ofEpochDay(number), degrees, winds);
    }

    static double[] smooth(double[] values) {
        // plant: large
        double[] smoothed = new double[values.length];
        for (int i = 0; i < values.length; i++) {
            int from = Math.max(0, i - 6), to = Math.min(values.length, i + 7);
            for (int near = from; near < to; near++)
                smoothed[i] += values[near] / (to - from);
        }
        return smoothed;
    }

    static double median(double[] values) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return sorted[sorted.length / 2];
    }

    static Wind prevailing(List<Wind> winds) {
        // plant: medium
        Map<Wind, Integer> counts = new EnumMap<>(Wind.class);
        for (Wind wind : winds)
            counts.merge(wind, 1, Integer::sum);
        return counts.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow().getKey();
    }

    static String bulletin(Day day, double degrees, Wind wind) {
        // plant: small
        return String.format("%s, %s: %.1f degrees, wind from the %s", day.date().getDayOfWeek(), day.date(), degrees, wind);
    }

    public static void main(String[] arguments) {
        Random dice = new Random(1);
        long letters = 0;
        for (int number = 0; number < 70000; number++) {
            Day day = measure(dice, number);
            letters += bulletin(day, median(smooth(day.degrees())), prevailing(day.winds())).length();
        }
        System.out.println(letters > 0);
    }
}
