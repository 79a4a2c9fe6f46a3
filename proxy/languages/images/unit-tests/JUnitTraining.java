package judgeport;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Is run while the image is built, so that the classes that tests usually need are in the JVM's cache. */
class JUnitTraining {
    @BeforeEach
    void prepare() {}

    @Test
    void plain() {
        assertThrows(NumberFormatException.class, () -> Integer.parseInt(""));
        assertEquals(1, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = 1)
    @CsvSource("2")
    @MethodSource
    void several(int number) {
        assertTrue(number > 0);
    }

    static java.util.stream.Stream<Arguments> several() {
        return java.util.stream.Stream.of(Arguments.of(3));
    }
}
