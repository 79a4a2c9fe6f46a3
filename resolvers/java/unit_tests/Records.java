package judgeport;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.stream.*;

/** Writes records, as resolvers/unit-tests.md describes them. */
final class Records {
    private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
    private static final OutputStream ERR = new FileOutputStream(FileDescriptor.err);
    private final String mark;

    Records(String mark) {
        this.mark = mark;
    }

    void write(Object... fields) {
        System.out.flush();
        System.err.flush();
        try {
            ERR.write(mark.getBytes(StandardCharsets.UTF_8));
            OUT.write((mark + json(Arrays.asList(fields)) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static String json(Object value) {
        if (value instanceof List<?> items) return items.stream().map(Records::json).collect(Collectors.joining(",", "[", "]"));
        if (!(value instanceof String text)) return String.valueOf(value);
        var quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') quoted.append("\\u").append(HexFormat.of().toHexDigits(letter));
            else quoted.append(letter);
        }
        return quoted.append('"').toString();
    }
}
