// Reads a case's arguments, and writes what the student's function returns.
package judgeport

import java.io.FileOutputStream
import java.lang.reflect.Array as Arrays
import java.util.HexFormat
import java.util.StringTokenizer

private val words = StringTokenizer(String(System.`in`.readAllBytes()))
private val json = StringBuilder()

fun readWord(): String = words.nextToken()
fun readInt(): Int = readWord().toInt()
fun readLong(): Long = readWord().toLong()
fun readDouble(): Double = readWord().toDouble()
fun readBoolean(): Boolean = readWord() == "1"
fun readString(): String = String(HexFormat.of().parseHex(readWord().substring(1)))

inline fun <T> readMap(item: () -> T): LinkedHashMap<String, T> {
    val map = LinkedHashMap<String, T>()
    for (index in 1..readInt()) map.put(readString(), item())
    return map
}

private fun quote(text: String) {
    json.append('"')
    for (each in text) {
        if (each in ' '..'~' && each != '"' && each != '\\') json.append(each)
        else json.append("\\u").append(HexFormat.of().toHexDigits(each))
    }
    json.append('"')
}

/** A value of the wrong type is written as what it is, to be judged so. [entries] makes a node an array. */
private fun write(value: Any?, entries: ((Any?) -> Any)?) {
    var count = 0
    when {
        value is Map<*, *> -> {
            json.append('{')
            for (entry in value.entries) {
                if (count++ > 0) json.append(',')
                quote(entry.key.toString())
                json.append(':')
                write(entry.value, entries)
            }
            json.append('}')
        }
        value is Iterable<*> -> {
            json.append('[')
            for (item in value) {
                if (count++ > 0) json.append(',')
                write(item, entries)
            }
            json.append(']')
        }
        value != null && value.javaClass.isArray -> write(List(Arrays.getLength(value)) { Arrays.get(value, it) }, entries)
        entries != null -> write(entries(value), null)
        value == null || value is Number || value is Boolean -> json.append(value)
        value is CharSequence || value is Char -> quote(value.toString())
        else -> write(java.util.Map.of("kotlin", value.toString()), null)
    }
}

fun finishWith(result: Any?, entries: ((Any?) -> Any)?) {
    write(result, entries)
    finish(json.insert(0, "{\"result\":").append('}').toString())
}

fun finish(output: String) {
    System.out.flush()
    FileOutputStream("result.json").write(output.toByteArray())
}
