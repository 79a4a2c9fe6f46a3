package judgeport;

import java.io.FileOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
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
    private final StringBuilder json = new StringBuilder();
    private int position;

    Harness() throws Exception {}

    void call(String name, String returns, String... kinds) throws Exception {
        Method method = find(name, kinds);
        Object[] arguments = new Object[kinds.length];
        for (int i = 0; i < kinds.length; i++) arguments[i] = read(kinds[i], method.getGenericParameterTypes()[i]);
        Object value = null;
        try {
            boolean isStatic = Modifier.isStatic(method.getModifiers());
            value = method.invoke(isStatic ? null : constructor(method.getDeclaringClass()).newInstance(), arguments);
        } catch (InvocationTargetException thrown) {
            report(thrown.getCause());
        }
        json.append('{');
        if (!returns.equals("void")) {
            json.append("\"result\":");
            write(returns, value);
        }
        try (FileOutputStream file = new FileOutputStream("result.json")) {
            file.write(json.append('}').toString().getBytes(StandardCharsets.UTF_8));
        }
        exit(0);
    }

    private static void exit(int status) {
        System.out.flush();
        System.exit(status);
    }

    /** Prints a stack trace that ends in the student's code. */
    private static void report(Throwable error) {
        StackTraceElement[] frames = error.getStackTrace();
        int count = frames.length;
        while (count > 0 && !"Solution.java".equals(frames[count - 1].getFileName())) count--;
        error.setStackTrace(Arrays.copyOf(frames, count));
        error.printStackTrace();
        exit(1);
    }

    private static Method find(String name, String[] kinds) {
        Class<?> solution = Class.forName(Harness.class.getModule(), "Solution");
        Method found = null;
        for (Method method : solution == null ? new Method[0] : solution.getDeclaredMethods()) {
            Type[] types = method.getGenericParameterTypes();
            boolean fits = method.getName().equals(name) && types.length == kinds.length;
            for (int i = 0; fits && i < kinds.length; i++) fits = fits(kinds[i], types[i]);
            if (fits && (found == null || Modifier.isPublic(method.getModifiers()))) found = method;
        }
        if (found == null) {
            System.err.println("There is no method " + name + " with the starter's parameters in a class Solution");
            exit(1);
        }
        found.setAccessible(true);
        return found;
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

    private static String item(String kind) {
        return kind.substring(kind.indexOf('_') + 1);
    }

    private static Constructor<?> constructor(Class<?> type, Class<?>... parameters) throws Exception {
        Constructor<?> constructor = type.getDeclaredConstructor(parameters);
        constructor.setAccessible(true);
        return constructor;
    }

    private static Field field(Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private String word() {
        int start = position;
        position = input.indexOf('\n', start) + 1;
        return input.substring(start, position - 1);
    }

    private Object read(String kind, Type type) throws Exception {
        String word = word();
        return switch (kind) {
            case "int" -> Integer.valueOf(word);
            case "long" -> Long.valueOf(word);
            case "float" -> Double.valueOf(word);
            case "bool" -> word.equals("1");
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
        Constructor<?> make = constructor(type, int.class);
        Field next = field(type, "next");
        Object before = make.newInstance(0);
        for (Object last = before; count-- > 0; last = next.get(last)) {
            next.set(last, make.newInstance(Integer.valueOf(word())));
        }
        return next.get(before);
    }

    private Object readTree(int count, Class<?> type) throws Exception {
        Constructor<?> make = constructor(type, int.class);
        Field left = field(type, "left"), right = field(type, "right");
        List<Object> nodes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String word = word();
            if (word.equals("null")) continue;
            nodes.add(make.newInstance(Integer.valueOf(word)));
            if (i > 0) (i % 2 == 1 ? left : right).set(nodes.get((i - 1) / 2), nodes.getLast());
        }
        return nodes.isEmpty() ? null : nodes.getFirst();
    }

    private static List<Object> entries(String kind, Object root) throws Exception {
        List<Object> entries = new ArrayList<>();
        if (root == null) return entries;
        Class<?> type = root.getClass();
        Field val = field(type, "val");
        if (kind.equals("ListNode")) {
            Field next = field(type, "next");
            for (Object node = root; node != null; node = next.get(node)) entries.add(val.get(node));
            return entries;
        }
        Field left = field(type, "left"), right = field(type, "right");
        entries.add(root);
        for (int i = 0; i < entries.size(); i++) {
            Object node = entries.get(i);
            if (node == null) continue;
            entries.set(i, val.get(node));
            entries.add(left.get(node));
            entries.add(right.get(node));
        }
        while (entries.getLast() == null) entries.removeLast();
        return entries;
    }

    private void write(String kind, Object value) throws Exception {
        if (kind.equals("ListNode") || kind.equals("TreeNode")) {
            write("array_int", entries(kind, value));
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            json.append(value);
        } else if (value instanceof Map<?, ?> map) {
            json.append('{');
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                quote(String.valueOf(entry.getKey()));
                json.append(':');
                write(item(kind), entry.getValue());
                json.append(',');
            }
            close('}');
        } else if (value instanceof Iterable<?> items) {
            json.append('[');
            for (Object each : items) {
                write(item(kind), each);
                json.append(',');
            }
            close(']');
        } else if (value.getClass().isArray()) {
            Object[] items = new Object[Array.getLength(value)];
            for (int i = 0; i < items.length; i++) items[i] = Array.get(value, i);
            write(kind, Arrays.asList(items));
        } else {
            quote(value.toString());
        }
    }

    private void close(char bracket) {
        if (json.charAt(json.length() - 1) == ',') json.setLength(json.length() - 1);
        json.append(bracket);
    }

    private void quote(String text) {
        json.append('"');
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\' || Character.isSurrogate(c)) {
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                json.append(c);
            }
        }
        json.append('"');
    }
}
