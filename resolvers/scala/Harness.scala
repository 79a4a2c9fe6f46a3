// Reads a case's arguments, and writes what the student's function returns.
package judgeport

import java.io.FileOutputStream
import java.util.{HexFormat, StringTokenizer}
import scala.reflect.ClassTag

private val words = new StringTokenizer(new String(System.in.readAllBytes()))
private val json = new java.lang.StringBuilder

def readWord(): String = words.nextToken()
def readInt(): Int = Integer.parseInt(readWord())
def readLong(): Long = java.lang.Long.parseLong(readWord())
def readFloat(): Double = java.lang.Double.parseDouble(readWord())
def readBool(): Boolean = readWord() == "1"
def readString(): String = new String(HexFormat.of().parseHex(readWord().substring(1)))
def readChar(): Char = readString().charAt(0)
def readArray[T: ClassTag](item: => T): Array[T] = Array.fill(readInt())(item)
def readMap[T](item: => T): Map[String, T] = Map.from(Iterator.fill(readInt())((readString(), item)))
def readMutableMap[T](item: => T): collection.mutable.Map[String, T] = collection.mutable.Map.from(readMap(item))

/** The argument that is changed in place. */
var changed: Any = null

def watched[T](argument: T): T =
  changed = argument
  argument

private def quote(text: String): Unit =
  json.append('"')
  for each <- text do
    if each >= ' ' && each <= '~' && each != '"' && each != '\\' then json.append(each)
    else json.append('\\').append('u').append(HexFormat.of().toHexDigits(each))
  json.append('"')

private def join[T](open: Char, items: Iterator[T], close: Char)(writeItem: T => Unit): Unit =
  json.append(open)
  while items.hasNext do
    writeItem(items.next())
    if items.hasNext then json.append(',')
  json.append(close)

/** What was returned has no JSON, and the message is written instead. */
class Mistake(kind: String, name: String = "") extends Exception("{\"mistake\":\"" + kind + "\",\"type\":\"" + name + "\"}")

def wrongType(value: Any): Nothing = throw new Mistake("type", value match
  case _: Array[?] => "Array"
  case _: List[?] => "List"
  case _: collection.Set[?] => "Set"
  case _: collection.Map[?, ?] => "Map"
  case _ => value.getClass.getSimpleName.stripSuffix("$"))

private class Visit[T](val node: T, val depth: Int, val marked: AnyRef)

/** Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked. */
def refuseCycle[T <: AnyRef](mistake: String, root: T)(links: (T => T)*): Unit =
  val pending = new java.util.ArrayDeque[Visit[T]]
  pending.push(new Visit(root, 1, null))
  while !pending.isEmpty do
    val visit = pending.pop()
    if visit.node ne null then
      if visit.node eq visit.marked then throw new Mistake(mistake)
      val marked = if Integer.bitCount(visit.depth) == 1 then visit.node else visit.marked
      for link <- links do pending.push(new Visit(link(visit.node), visit.depth + 1, marked))

/** `kinds` are those of the type from the outside in. `entries` makes a node an array. */
private def write(value: Any, kinds: List[String], entries: Any => Any): Unit = value match
  case _ if kinds.tail.isEmpty && entries != null => write(entries(value), List("array", "int"), null)
  case null | _: Number | _: Boolean => json.append(value)
  case _: String | _: Char => quote(value.toString)
  case _: Unit => json.append("null")
  case map: collection.Map[?, ?] if kinds.head == "map" =>
    join('{', map.iterator, '}'): entry =>
      entry._1 match
        case _: String | _: Char => quote(entry._1.toString)
        case _ => throw new Mistake("type", "Map with keys that are not strings")
      json.append(':')
      write(entry._2, kinds.tail, entries)
  case _: collection.Set[?] | _: collection.Map[?, ?] | _: Option[?] => wrongType(value)
  case array: Array[?] if kinds.head == "array" => write(array.iterator, kinds, entries)
  case items: IterableOnce[?] if kinds.head == "array" => join('[', items.iterator, ']')(write(_, kinds.tail, entries))
  case _ => wrongType(value)

def add(result: Any, kinds: List[String], entries: Any => Any): Unit =
  val start = json.length
  try
    json.append("{\"result\":")
    write(result, kinds, entries)
    json.append("}\n")
  catch
    case mistake: Mistake =>
      json.setLength(start)
      json.append(mistake.getMessage).append('\n')

def addVoid(): Unit = json.append("{}\n")

def finish(): Unit =
  System.out.flush()
  new FileOutputStream("result.json").write(json.toString.getBytes)
