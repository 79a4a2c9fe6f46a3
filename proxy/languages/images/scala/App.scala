package scala2

import java.nio.file.{Files, Path}

/** Scala 3 runs an App's body before `main` is called, so the library's own App has null for `args`. */
trait App:
  final val executionStart: Long = System.currentTimeMillis
  protected final def args: Array[String] =
    val words = String(Files.readAllBytes(Path.of("/proc/self/cmdline"))).split("\u0000", -1).init
    words.dropWhile(_ != getClass.getName.stripSuffix("$")).drop(1)
  def main(args: Array[String]): Unit = ()
