// A source that Scala 3 refuses is tried again in the mode that reads Scala 2's syntax, but not all of Scala 3's.
// If that fails too, the errors are those of the first try. The second is quick, as the JVM is warm by then.
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

public class Scalac {
    public static void main(String[] args) {
        PrintStream out = System.out, err = System.err;
        var messages = new ByteArrayOutputStream();
        System.setOut(new PrintStream(messages, true, out.charset()));
        System.setErr(System.out);
        byte[] first = null;
        boolean compiled = false;
        try {
            compiled = compiles(args);
            first = messages.toByteArray();
            compiled = compiled || compiles(asScala2(args));
        } finally {
            System.setErr(err);
            if (!compiled) out.writeBytes(first == null ? messages.toByteArray() : first);
            out.flush();
        }
        System.exit(compiled ? 0 : 1);
    }

    static boolean compiles(String[] args) {
        return !dotty.tools.dotc.Main.process(args).hasErrors();
    }

    static String[] asScala2(String[] args) {
        var words = new String[args.length + 1];
        words[0] = "-source:3.0-migration";
        System.arraycopy(args, 0, words, 1, args.length);
        return words;
    }
}
