import java.util.*

enum class Kind { ODD, EVEN }
data class Item<T>(val value: T, var kind: Kind = Kind.ODD)
sealed interface Shape { fun area(): Double }
class Square(private val side: Double) : Shape {
    override fun area() = side * side
    companion object { const val SIDES = 4 }
}

fun Int.kind() = when (this % 2) { 0 -> Kind.EVEN; else -> Kind.ODD }

fun main(args: Array<String>) {
    val (n, m) = readLine()!!.split(" ").map { it.toInt() }
    val table = Array(n) { IntArray(m) }
    val groups = TreeMap<String, MutableList<Item<Int>>>()
    val scanner = Scanner(System.`in`)
    for (i in 0 until n) {
        try {
            while (scanner.hasNext()) table[i][0] += scanner.nextInt()
        } catch (error: NoSuchElementException) {
            throw IllegalStateException(error.message ?: "none")
        }
        groups.getOrPut("$i") { mutableListOf() }.add(Item(i, i.kind()))
    }
    val counts = args.groupingBy { it }.eachCount().toSortedMap()
    for ((name, items) in groups) println("$name ${items.sortedBy { -it.value }.joinToString(" ")} ${counts[name]}")
    if (n > Square.SIDES) println(listOf<Shape>(Square(2.0)).sumOf(Shape::area))
}
