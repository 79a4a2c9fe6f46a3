package judgeport;

import java.io.PrintStream;

/** Starts the runner with standard streams that cannot be closed, as its records share them with the submission. */
public final class Start {
    public static void main(String[] arguments) throws Exception {
        System.setOut(keptOpen(System.out));
        System.setErr(keptOpen(System.err));
        Runner.main(arguments);
    }

    private static PrintStream keptOpen(PrintStream stream) {
        return new PrintStream(stream, true, stream.charset()) {
            @Override
            public void close() {
                flush();
            }
        };
    }
}
