package judgeport;

import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.Modifier;
import javax.tools.*;

/** Lists the tests of the files in its arguments from their syntax, as they do not compile without a submission. */
public final class Lister {
    private static final Set<String> OF_SEVERAL = Set.of("ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate");
    private static final Records RECORDS = new Records("judgeport:");
    private static final Map<String, ClassTree> CLASSES = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var errors = new DiagnosticCollector<JavaFileObject>();
        var files = compiler.getStandardFileManager(errors, null, StandardCharsets.UTF_8);
        var paths = Files.walk(Path.of(".")).filter(path -> path.getFileName().toString().matches("[^.].*\\.java")).sorted().toList();
        if (paths.isEmpty()) return;
        var sources = ((JavacTask) compiler.getTask(null, files, errors, null, null, files.getJavaFileObjectsFromPaths(paths))).parse();
        for (var error : errors.getDiagnostics()) if (error.getKind() == Diagnostic.Kind.ERROR) refuse(error.toString());
        for (CompilationUnitTree source : sources) classesIn(source.getTypeDecls()).forEach(Lister::note);
        for (CompilationUnitTree source : sources) {
            if (!List.of(arguments).contains(source.getSourceFile().getName())) continue;
            if (source.getImports().stream().anyMatch(each -> each.getQualifiedIdentifier().toString().equals("org.junit.Test")))
                refuse(source.getSourceFile().getName() + " is for JUnit 4. Import org.junit.jupiter.api.Test");
            String prefix = source.getPackageName() == null ? "" : source.getPackageName() + ".";
            classesIn(source.getTypeDecls()).forEach(type -> list(type, prefix, ""));
        }
    }

    private static void refuse(String reason) {
        System.out.println(reason);
        System.exit(1);
    }

    private static Stream<ClassTree> classesIn(List<? extends Tree> trees) {
        return trees.stream().filter(ClassTree.class::isInstance).map(ClassTree.class::cast);
    }

    private static void note(ClassTree type) {
        CLASSES.put(type.getSimpleName().toString(), type);
        classesIn(type.getMembers()).forEach(Lister::note);
    }

    private static String simpleName(Tree type) {
        return type.toString().replaceAll("<.*", "").replaceAll(".*\\.", "");
    }

    /** With those that the author's own annotations stand for. */
    private static List<AnnotationTree> annotations(ModifiersTree modifiers, int depth) {
        var all = new ArrayList<AnnotationTree>(modifiers.getAnnotations());
        for (AnnotationTree each : modifiers.getAnnotations()) {
            ClassTree own = CLASSES.get(simpleName(each.getAnnotationType()));
            if (own != null && depth < 3) all.addAll(annotations(own.getModifiers(), depth + 1));
        }
        return all;
    }

    private static Set<String> marks(ModifiersTree modifiers) {
        return annotations(modifiers, 0).stream().map(each -> simpleName(each.getAnnotationType())).collect(Collectors.toSet());
    }

    /** Its own, and then the inherited ones that it does not override. */
    private static List<MethodTree> methods(ClassTree type, Set<ClassTree> seen) {
        var all = new ArrayList<MethodTree>();
        if (type == null || !seen.add(type)) return all;
        for (Tree member : type.getMembers()) if (member instanceof MethodTree method) all.add(method);
        Stream.concat(Stream.ofNullable(type.getExtendsClause()), type.getImplementsClause().stream())
            .flatMap(parent -> methods(CLASSES.get(simpleName(parent)), seen).stream())
            .filter(method -> all.stream().noneMatch(own -> signature(own).equals(signature(method))))
            .forEach(all::add);
        return all;
    }

    private static String signature(MethodTree method) {
        return method.getName() + "/" + method.getParameters().size();
    }

    private static void list(ClassTree type, String prefix, String outer) {
        if (marks(type.getModifiers()).contains("Disabled")) return;
        String name = outer + type.getSimpleName();
        List<MethodTree> methods = methods(type, new HashSet<>());
        boolean runs = type.getKind() != Tree.Kind.INTERFACE && !type.getModifiers().getFlags().contains(Modifier.ABSTRACT);
        for (MethodTree method : methods) {
            Set<String> marks = marks(method.getModifiers());
            boolean several = !Collections.disjoint(marks, OF_SEVERAL);
            if (!runs || marks.contains("Disabled") || !(several || marks.contains("Test"))) continue;
            String test = name + "." + method.getName();
            if (!Collections.disjoint(method.getModifiers().getFlags(), Set.of(Modifier.PRIVATE, Modifier.STATIC)))
                refuse(test + " is private or static, so JUnit would not run it");
            int count = several ? count(method, methods) : 1;
            List<String> cases = !several ? List.of(test) : count < 1 ? null
                : IntStream.rangeClosed(1, Math.min(count, 1001)).mapToObj(number -> test + "[" + number + "]").toList();
            RECORDS.write("test", prefix + name.replace('.', '$'), method.getName().toString(), test, cases);
        }
        for (ClassTree inner : classesIn(type.getMembers()).toList()) {
            if (!runs && marks(inner.getModifiers()).contains("Nested")) refuse(name + " is abstract, and @Nested tests cannot be inherited here");
            list(inner, prefix, name + ".");
        }
    }

    /** Of a test's cases. It is 0 where only running the test can tell. */
    private static int count(MethodTree test, List<MethodTree> methods) {
        int total = 0;
        for (AnnotationTree annotation : annotations(test.getModifiers(), 0)) {
            String name = simpleName(annotation.getAnnotationType());
            List<? extends ExpressionTree> values = values(annotation);
            Object first = values.size() == 1 && values.getFirst() instanceof LiteralTree literal ? literal.getValue() : null;
            if (!name.matches(".*Sources?|RepeatedTest|TestFactory")) continue;
            int count = switch (name) {
                case "NullSource", "EmptySource" -> 1;
                case "NullAndEmptySource" -> 2;
                case "ValueSource" -> values.size();
                case "CsvSource" -> annotation.toString().contains("useHeadersInDisplayName") ? 0 : values.size();
                case "RepeatedTest" -> first instanceof Integer times ? times : 0;
                case "TestFactory" -> returned(test);
                case "MethodSource" -> methods.stream()
                    .filter(each -> each.getParameters().isEmpty())
                    .filter(each -> each.getName().toString().equals(values.isEmpty() ? test.getName().toString() : first))
                    .mapToInt(Lister::returned).findFirst().orElse(0);
                default -> 0;
            };
            if (count == 0) return 0;
            total += count;
        }
        return total;
    }

    private static List<? extends ExpressionTree> values(AnnotationTree annotation) {
        for (ExpressionTree argument : annotation.getArguments()) {
            if (argument instanceof AssignmentTree named) {
                if (!named.getVariable().toString().equals("value") && !simpleName(annotation.getAnnotationType()).equals("ValueSource")) continue;
                argument = named.getExpression();
            }
            return argument instanceof NewArrayTree array ? array.getInitializers() : List.of(argument);
        }
        return List.of();
    }

    /** How many items a method lists in its only statement. A single one may be an array. */
    private static int returned(MethodTree method) {
        return method.getBody() != null && method.getBody().getStatements().size() == 1
            && method.getBody().getStatements().getFirst() instanceof ReturnTree statement
            && statement.getExpression() instanceof MethodInvocationTree call
            && call.getMethodSelect().toString().matches("(\\w+\\.)*(\\w*Stream\\.of|List\\.of|Arrays\\.asList)")
            && call.getArguments().size() > 1 ? call.getArguments().size() : 0;
    }
}
