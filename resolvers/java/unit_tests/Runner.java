package judgeport;

import java.lang.reflect.Method;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.*;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs the tests that the orders name, a class at a time. */
public final class Runner implements TestExecutionListener {
    private static final int MOST_CASES = 1000, MESSAGE_LENGTH = 2000;
    private static final Set<String> METHODS = Set.of("method", "test-template", "test-factory");

    private final Records records;
    private final String unit;
    /** Each method, with those of its cases that have ended. */
    private final Map<String, TreeSet<Integer>> ended = new LinkedHashMap<>();
    private Throwable failure;

    private Runner(Records records, String unit) {
        this.records = records;
        this.unit = unit;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> orders = Files.readAllLines(Path.of(arguments[0]));
        Files.delete(Path.of(arguments[0]));
        var records = new Records(orders.getFirst());
        var classes = new LinkedHashMap<String, Runner>();
        for (String line : orders.subList(1, orders.size())) {
            String[] fields = line.split("\t");
            var indexes = Stream.of(fields).skip(2).map(Integer::valueOf).collect(Collectors.toCollection(TreeSet::new));
            classes.computeIfAbsent(fields[0], unit -> new Runner(records, unit)).ended.put(fields[1], indexes);
        }
        Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false).enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new org.junit.jupiter.engine.JupiterTestEngine()).build());
        for (Runner runner : classes.values()) runner.run(launcher);
        records.write("done");
        System.exit(0);
    }

    private void run(Launcher launcher) {
        records.write("begin", List.of(unit));
        try {
            Class<?> type = Class.forName(unit, false, Runner.class.getClassLoader());
            var request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
            ended.forEach((name, indexes) -> {
                for (Method method : ReflectionSupport.findMethods(type, each -> isTest(each, name), HierarchyTraversalMode.TOP_DOWN)) {
                    DiscoverySelector all = DiscoverySelectors.selectMethod(type, method);
                    request.selectors(indexes.isEmpty() ? all : DiscoverySelectors.selectIteration(
                        all, IntStream.rangeClosed(0, MOST_CASES).filter(index -> !indexes.contains(index)).toArray()));
                }
            });
            launcher.execute(request.build(), this);
        } catch (Exception | LinkageError error) {
            end(List.of(unit), error, "");
        }
    }

    private static boolean isTest(Method method, String name) {
        return method.getName().equals(name) && AnnotationSupport.isAnnotated(method, Testable.class);
    }

    /** The class, the method and the case, and below those what a factory has nested in a case. */
    private List<Object> scopeOf(TestIdentifier test) {
        var scope = new ArrayList<Object>(List.of(unit));
        for (UniqueId.Segment segment : test.getUniqueIdObject().getSegments()) {
            if (METHODS.contains(segment.getType())) scope.add(segment.getValue().split("\\(")[0]);
            else if (scope.size() > 1) scope.add(Integer.parseInt(segment.getValue().substring(1)) - 1);
        }
        if (scope.size() == 2 && test.isTest()) scope.add(0);
        return scope;
    }

    /** A case's instance is made after this, and before it starts. */
    @Override
    public void dynamicTestRegistered(TestIdentifier test) {
        if (scopeOf(test).size() == 3) records.write("begin", scopeOf(test));
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (scopeOf(test).size() <= 3) records.write("begin", scopeOf(test));
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        executionFinished(test, TestExecutionResult.aborted(new org.opentest4j.TestAbortedException(reason)));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        List<Object> scope = scopeOf(test);
        if (failure == null) failure = result.getThrowable().orElse(null);
        if (scope.size() > 3) return;
        if (scope.size() == 3) ended.get(scope.get(1)).add((Integer) scope.get(2));
        if (scope.size() == 3 || failure != null) {
            end(scope, failure, test.getDisplayName().endsWith("()") || scope.size() < 3 ? "" : "\nin " + test.getDisplayName());
        } else if (scope.size() == 2) {
            TreeSet<Integer> indexes = ended.get(scope.get(1));
            records.write("count", unit, scope.get(1), indexes.isEmpty() ? 0 : indexes.last() + 1);
        }
        failure = null;
    }

    private void end(List<Object> scope, Throwable error, String label) {
        if (error == null) {
            records.write("end", scope, "accepted", "");
            return;
        }
        if (error instanceof ExceptionInInitializerError && error.getCause() != null) error = error.getCause();
        String verdict = error instanceof AssertionError ? "wrong_answer"
            : error instanceof org.opentest4j.TestAbortedException ? "skipped" : "runtime_error";
        String said = error instanceof AssertionError && error.getMessage() != null ? error.getMessage() : error.toString();
        String place = Stream.of(error.getStackTrace())
            .filter(frame -> frame.getModuleName() == null && !frame.getClassName().matches("(org\\.junit|judgeport)\\..*"))
            .findFirst().map(frame -> "\nat " + frame.getFileName() + ":" + frame.getLineNumber()).orElse("");
        records.write("end", scope, verdict, cut(said) + place + cut(label));
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), MESSAGE_LENGTH));
    }
}
