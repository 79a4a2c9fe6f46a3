package judgeport;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Reads a case's arguments, calls the student's method, and writes what it returns. It goes by the
 * method's own types, so that an array may be a List. A kind is a name such as array_map_int.
 */
final class Harness {
    private final String input = new String(System.in.readAllBytes(), StandardCharsets.ISO_8859_1);
    private final Map<Class<?>, Object> instances = new HashMap<>();
    private int position;

    Harness() throws Exception {}

    void call(String name, String result, int changed, String... kinds) throws Exception {
        Method method = find(name, kinds);
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        List<String> lines = new ArrayList<>();
        try {
            for (int cases = Integer.parseInt(word()); cases > 0; cases--) {
                instances.clear();
                Object[] arguments = read(kinds, method);
                Object value = method.invoke(isStatic ? null : instance(method.getDeclaringClass()), arguments);
                lines.add(Result.of(result, changed < 0 ? value : arguments[changed]));
            }
        } catch (InvocationTargetException thrown) {
            report(thrown);
        }
        finish(lines);
    }

    static void report(InvocationTargetException thrown) {
        System.err.print("Exception in thread \"main\" ");
        thrown.getCause().printStackTrace();
        exit(1);
    }

    static void finish(List<String> lines) throws Exception {
        try (OutputStream file = new BufferedOutputStream(new FileOutputStream("result.json"))) {
            for (String line : lines) {
                file.write(line.getBytes(StandardCharsets.UTF_8));
                file.write('\n');
            }
        }
        exit(0);
    }

    static void exit(int status) {
        System.out.flush();
        System.exit(status);
    }

    /** Looks in the class Solution, and then in the source's other classes. */
    private static Method find(String name, String[] kinds) {
        List<String> files = new ArrayList<>(List.of(new File(".").list()));
        files.sort(null);
        files.addFirst("Solution.class");
        boolean named = false;
        for (String file : files) {
            if (!file.endsWith(".class")) continue;
            Class<?> owner = Class.forName(Harness.class.getModule(), file.replace(".class", ""));
            if (owner == null || Modifier.isAbstract(owner.getModifiers()) && !file.equals("Solution.class")) continue;
            Method found = null;
            for (Method method : owner.getDeclaredMethods()) {
                if (!method.getName().equals(name)) continue;
                named = true;
                if (fits(kinds, method) && (found == null || Modifier.isPublic(method.getModifiers()))) found = method;
            }
            if (found != null) {
                found.setAccessible(true);
                return found;
            }
            if (named && file.equals("Solution.class")) break;
        }
        System.err.println(named ? "The method " + name + " has other parameters" : "There is no method named " + name);
        exit(1);
        return null;
    }

    static boolean fits(String[] kinds, Executable callee) {
        Type[] types = callee.getGenericParameterTypes();
        boolean fits = types.length == kinds.length;
        for (int i = 0; fits && i < kinds.length; i++) fits = fits(kinds[i], types[i]);
        return fits;
    }

    private static boolean fits(String kind, Type type) {
        Class<?> raw = raw(type);
        if (kind.startsWith("array_")) {
            return (raw.isArray() || raw.isAssignableFrom(ArrayList.class)) && fits(item(kind), item(type));
        }
        if (kind.startsWith("map_")) return raw.isAssignableFrom(HashMap.class) && fits(item(kind), item(type));
        return switch (kind) {
            case "int" -> raw == int.class || raw == Integer.class;
            case "long" -> raw == long.class || raw == Long.class;
            case "float" -> raw == double.class || raw == Double.class;
            case "bool" -> raw == boolean.class || raw == Boolean.class;
            case "char" -> raw == char.class || raw == Character.class;
            case "string" -> raw == String.class;
            default -> raw.getSimpleName().equals(kind);
        };
    }

    private static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) return raw(generic.getRawType());
        if (type instanceof GenericArrayType) return raw(item(type)).arrayType();
        return type instanceof Class<?> plain ? plain : Object.class;
    }

    private static Type item(Type type) {
        if (type instanceof GenericArrayType array) return array.getGenericComponentType();
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return arguments[arguments.length - 1];
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    static String item(String kind) {
        return kind.substring(kind.indexOf('_') + 1);
    }

    private Object instance(Class<?> type) throws Exception {
        if (!instances.containsKey(type)) instances.put(type, make(constructor(type, false), 0));
        return instances.get(type);
    }

    /** The one with the fewest parameters, but for a node one that takes its value, if there is any. */
    private static Constructor<?> constructor(Class<?> type, boolean isNode) {
        Constructor<?> best = null;
        int least = Integer.MAX_VALUE;
        for (Constructor<?> each : type.getDeclaredConstructors()) {
            boolean suits = !isNode || List.of(each.getParameterTypes()).contains(int.class);
            int cost = each.getParameterCount() + (suits ? 0 : 256);
            if (cost < least) {
                best = each;
                least = cost;
            }
        }
        best.setAccessible(true);
        return best;
    }

    /** An inner class's constructor takes the object around it. */
    private Object make(Constructor<?> constructor, int value) throws Exception {
        Class<?>[] types = constructor.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            if (types[i] == int.class || types[i] == Integer.class) arguments[i] = value;
            else if (types[i].isPrimitive()) arguments[i] = Array.get(Array.newInstance(types[i], 1), 0);
            else if (types[i] == constructor.getDeclaringClass().getEnclosingClass()) arguments[i] = instance(types[i]);
        }
        return constructor.newInstance(arguments);
    }

    private Object node(Constructor<?> constructor, Field val, int value) throws Exception {
        Object node = make(constructor, value);
        val.set(node, value);
        return node;
    }

    static Field field(Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    String word() {
        int start = position;
        position = input.indexOf('\n', start) + 1;
        return input.substring(start, position - 1);
    }

    Object[] read(String[] kinds, Executable callee) throws Exception {
        Type[] types = callee.getGenericParameterTypes();
        Object[] arguments = new Object[kinds.length];
        for (int i = 0; i < kinds.length; i++) arguments[i] = read(kinds[i], types[i]);
        return arguments;
    }

    private Object read(String kind, Type type) throws Exception {
        String word = word();
        return switch (kind) {
            case "int" -> Integer.valueOf(word);
            case "long" -> Long.valueOf(word);
            case "float" -> Double.valueOf(word);
            case "bool" -> word.equals("1");
            case "char" -> Character.valueOf((char) HexFormat.fromHexDigits(word, 1, 3));
            case "string" -> new String(HexFormat.of().parseHex(word, 1, word.length()), StandardCharsets.UTF_8);
            case "ListNode" -> readList(Integer.parseInt(word), raw(type));
            case "TreeNode" -> readTree(Integer.parseInt(word), raw(type));
            default -> readMany(Integer.parseInt(word), kind, type);
        };
    }

    private Object readMany(int count, String kind, Type type) throws Exception {
        String itemKind = item(kind);
        Type itemType = item(type);
        if (kind.startsWith("map_")) {
            Map<Object, Object> entries = new HashMap<>();
            while (count-- > 0) entries.put(read("string", String.class), read(itemKind, itemType));
            return entries;
        }
        if (raw(type).isArray()) {
            Object array = Array.newInstance(raw(itemType), count);
            for (int i = 0; i < count; i++) Array.set(array, i, read(itemKind, itemType));
            return array;
        }
        List<Object> items = new ArrayList<>(count);
        while (count-- > 0) items.add(read(itemKind, itemType));
        return items;
    }

    private Object readList(int count, Class<?> type) throws Exception {
        Constructor<?> make = constructor(type, true);
        Field val = field(type, "val"), next = field(type, "next");
        Object before = node(make, val, 0);
        for (Object last = before; count-- > 0; last = next.get(last)) {
            next.set(last, node(make, val, Integer.parseInt(word())));
        }
        return next.get(before);
    }

    private Object readTree(int count, Class<?> type) throws Exception {
        Constructor<?> make = constructor(type, true);
        Field val = field(type, "val"), left = field(type, "left"), right = field(type, "right");
        List<Object> nodes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String word = word();
            if (word.equals("null")) continue;
            nodes.add(node(make, val, Integer.parseInt(word)));
            if (i > 0) (i % 2 == 1 ? left : right).set(nodes.get((i - 1) / 2), nodes.getLast());
        }
        return nodes.isEmpty() ? null : nodes.getFirst();
    }
}
