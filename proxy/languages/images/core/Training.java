import java.io.*;
import java.math.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Is compiled and run while the image is built, so that the JVM's caches have what usual programs need. */
public class Training {
    enum Kind { ODD, EVEN }
    record Pair<T>(T value, Kind kind) {}
    interface Scorer { long score(int value); }

    public static void main(String[] args) throws IOException {
        Map<String, List<Pair<Integer>>> groups = new TreeMap<>();
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(System.in))) {
            for (String line; (line = reader.readLine()) != null;) {
                int value = Integer.parseInt(new StringTokenizer(line).nextToken());
                Kind kind = switch (value % 2) { case 0 -> Kind.EVEN; default -> Kind.ODD; };
                groups.computeIfAbsent("" + kind, key -> new ArrayList<>()).add(new Pair<>(value, kind));
            }
        } catch (NoSuchElementException error) {
            throw new IllegalStateException(error);
        }
        Scorer scorer = new Scorer() {
            @Override public long score(int value) { return Math.max(value, 0L); }
        };
        int[][] table = new int[2][groups.size()];
        for (var group : groups.entrySet()) {
            String values = group.getValue().stream().map(Pair::value).sorted(Comparator.reverseOrder())
                .map(String::valueOf).collect(Collectors.joining(" "));
            System.out.printf("%s %d%n", group.getKey() + ": " + values, scorer.score(table[0][0]++));
        }
        scan(new Scanner(new ByteArrayInputStream("1 2 3.5 a b c\n".getBytes())));
        collect(new int[] {3, 1, 2});
    }

    static void scan(Scanner in) {
        int small = in.hasNextInt() ? in.nextInt() : 0;
        long large = in.nextLong();
        double real = in.nextDouble();
        String word = in.next();
        String[] rest = in.nextLine().trim().split("\\s+");
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.println(word + " → " + small);
        out.println(small + " " + large + " " + real + word.charAt(0) + in.hasNext());
        out.println(String.format("%.2f %5d", real, small) + Arrays.toString(rest));
        out.println(BigInteger.TWO.pow(99) + " " + new BigDecimal(real).setScale(1, RoundingMode.HALF_UP));
        out.flush();
    }

    static void collect(int[] numbers) {
        Map<Integer, Integer> counts = new HashMap<>();
        for (int number : numbers) counts.merge(number, 1, Integer::sum);
        Queue<int[]> queue = new PriorityQueue<>((a, b) -> a[0] - b[0]);
        counts.forEach((number, count) -> queue.add(new int[] {number, count}));
        List<Integer> list = Arrays.stream(numbers).filter(number -> number > 0).boxed().collect(Collectors.toList());
        list.sort(Comparator.comparingInt(number -> -number));
        Arrays.sort(numbers);
        Supplier<Object> all = () -> List.of(
            new ArrayDeque<>(list), new LinkedList<>(list), new TreeSet<>(list), new LinkedHashSet<>(list), new Stack<>(),
            list.stream().mapToInt(Integer::intValue).sum(), IntStream.range(0, new Random().nextInt(9)).toArray(),
            list.stream().collect(Collectors.groupingBy(number -> new Pair<>(number, Kind.ODD), Collectors.counting())));
        System.out.println(new StringBuilder().append(all.get()).append(queue.poll()[0]).reverse());
    }
}
