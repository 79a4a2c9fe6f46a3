import scala.collection.mutable
import scala.io.StdIn
import scala.util.Try

sealed trait Shape
case class Square(side: Double) extends Shape
case object Dot extends Shape

class Counter[T](var count: Int = 0) extends Iterable[T] {
  lazy val items: List[T] = Nil
  override def iterator: Iterator[T] = items.iterator
}

object Greeting extends App {
  println("hello")
}

object Training {
  def area(shape: Shape): Double = shape match {
    case Square(side) if side > 0 => side * side
    case _ => 0
  }

  @annotation.tailrec
  def gcd(a: Long, b: Long): Long = if (b == 0) a else gcd(b, a % b)

  // Only Scala 2 has this syntax, so the training covers an error message and the second try.
  def main(args: Array[String]) {
    val values = StdIn.readLine().trim.split(" ").map(_.toInt)
    val table = Array.ofDim[Int](values.length, 2)
    val counts = mutable.Map.empty[String, Int].withDefaultValue(0)
    var i = 0
    while (i < values.length) { counts(values(i).toString) += 1; table(i)(0) = i; i += 1 }
    for ((word, count) <- counts.toSeq.sorted) println(s"$word $count")
    val pairs = for (a <- 1 to 3; b <- values.toList if a < b) yield (a, gcd(a, b))
    println(pairs.groupBy(_._1).map { case (key, group) => key -> group.map(_._2).sum }.toList.sortBy(-_._1).mkString(" "))
    println(f"${List(Square(2), Dot).map(area).foldLeft(0.0)(_ + _)}%.2f ${Try(BigInt("1")).toOption.getOrElse(0)}")
    val Array(low, high) = values.take(2).sorted
    val queue = mutable.PriorityQueue((low, "low"))(Ordering.by(_._1))
    val seen = values.zipWithIndex.foldLeft(Map.empty[Int, Long]) { case (map, (value, at)) => map.updated(value, at) }
    try println(math.max(seen.getOrElse(high, 0L), queue.dequeue()._1) + "" + Vector.fill(2)('a').reverse.head)
    catch { case error: NoSuchElementException => throw new IllegalStateException(error) }
    println(mutable.ArrayBuffer(1).toSet ++ scala.io.Source.stdin.getLines().map(_.length))
  }
}
