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
def readArray[T: ClassTag](item: => T): Array[T] = Array.fill(readInt())(item)
def readMap[T](item: => T): Map[String, T] = Map.from(Iterator.fill(readInt())((readString(), item)))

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

/** A value of the wrong type is written as what it is, to be judged so. `entries` makes a node an array. */
private def write(value: Any, entries: Any => Any): Unit = value match
  case map: collection.Map[?, ?] =>
    join('{', map.iterator, '}'): entry =>
      quote(entry._1.toString)
      json.append(':')
      write(entry._2, entries)
  case array: Array[?] => write(array.iterator, entries)
  case items: IterableOnce[?] => join('[', items.iterator, ']')(write(_, entries))
  case _ if entries != null => write(entries(value), null)
  case null | _: Number | _: Boolean => json.append(value)
  case _: String | _: Char => quote(value.toString)
  case _ => write(Map(("scala", value.toString)), null)

def finishWith(result: Any, entries: Any => Any): Unit =
  write(result, entries)
  finish(json.insert(0, "{\"result\":").append('}').toString)

def finish(output: String): Unit =
  System.out.flush()
  new FileOutputStream("result.json").write(output.getBytes)
