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
fun readChar(): Char = readString()[0]

/** The argument that is changed in place. */
var changed: Any? = null

fun <T> watched(argument: T): T = argument.also { changed = it }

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

/** What was returned has no JSON, and the message is written instead. */
class Mistake(kind: String, type: String? = "") : Exception("{\"mistake\":\"$kind\",\"type\":\"$type\"}")

fun wrongType(value: Any): Nothing =
    throw Mistake("type", kotlin.jvm.internal.ClassReference(value.javaClass).simpleName)

class Visit<T>(val node: T?, val depth: Int, val marked: T?)

/** Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked. */
inline fun <T : Any> refuseCycle(mistake: String, root: T?, first: (T) -> T?, second: (T) -> T?) {
    val pending = java.util.ArrayDeque<Visit<T>>()
    pending.push(Visit(root, 1, null))
    while (!pending.isEmpty()) {
        val visit = pending.pop()
        val node = visit.node ?: continue
        if (node === visit.marked) throw Mistake(mistake)
        val marked = if (Integer.bitCount(visit.depth) == 1) node else visit.marked
        pending.push(Visit(first(node), visit.depth + 1, marked))
        pending.push(Visit(second(node), visit.depth + 1, marked))
    }
}

/** [kinds] are those of the type from the outside in. [entries] makes a node an array. */
private fun write(value: Any?, kinds: List<String>, entries: ((Any?) -> Any)?) {
    var count = 0
    val item = kinds.subList(1, kinds.size)
    when {
        item.isEmpty() && entries != null -> write(entries(value), java.util.List.of("array", "int"), null)
        value == null || value is Number || value is Boolean -> json.append(value)
        value is CharSequence || value is Char -> quote(value.toString())
        kinds[0] == "map" && value is Map<*, *> -> {
            json.append('{')
            for (entry in value.entries) {
                if (entry.key !is CharSequence && entry.key !is Char) throw Mistake("type", "Map with keys that are not strings")
                if (count++ > 0) json.append(',')
                quote(entry.key.toString())
                json.append(':')
                write(entry.value, item, entries)
            }
            json.append('}')
        }
        kinds[0] == "array" && value is Iterable<*> && value !is Set<*> -> {
            json.append('[')
            for (each in value) {
                if (count++ > 0) json.append(',')
                write(each, item, entries)
            }
            json.append(']')
        }
        kinds[0] == "array" && value.javaClass.isArray -> write(List(Arrays.getLength(value)) { Arrays.get(value, it) }, kinds, entries)
        value is Unit -> json.append("null")
        else -> wrongType(value)
    }
}

fun add(result: Any?, kinds: List<String>, entries: ((Any?) -> Any)?) {
    val start = json.length
    try {
        json.append("{\"result\":")
        write(result, kinds, entries)
        json.append("}\n")
    } catch (mistake: Mistake) {
        json.setLength(start)
        json.append(mistake.message).append('\n')
    }
}

fun addVoid() {
    json.append("{}\n")
}

fun finish() {
    System.out.flush()
    FileOutputStream("result.json").write(json.toString().toByteArray())
}
