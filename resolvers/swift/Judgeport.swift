import Glibc

/// Reads a case's arguments, and writes what the student's function returns.
/// Optimising its generic code would take longer than the rest of the compile.
enum Judgeport {
    /// A crash would lose what the student printed before it, if that waited in a buffer.
    static func start() { Glibc.setlinebuf(Glibc.stdout) }

    /// Freeing a node frees the next by recursion, which a long list has no stack for, so nodes are never freed.
    static func kept<Node: AnyObject>(_ node: Node) -> Node { Unmanaged.passRetained(node).takeUnretainedValue() }

    static func readWord() -> String { Swift.readLine()! }
    static func readInt() -> Int { Glibc.atol(readWord()) }
    static func readFloat() -> Double { Glibc.atof(readWord()) }
    static func readBool() -> Bool { readInt() == 1 }

    @_optimize(none)
    static func readString() -> String {
        var digits = readWord().utf8.dropFirst().makeIterator()
        var bytes: [UInt8] = []
        func value(_ digit: UInt8) -> UInt8 { digit > 64 ? digit % 16 + 9 : digit % 16 }
        while let high = digits.next(), let low = digits.next() { bytes.append(value(high) * 16 + value(low)) }
        return String(decoding: bytes, as: UTF8.self)
    }

    static func readChar() -> Character { Character(readString()) }

    @_optimize(none)
    static func readArray<T>(_ item: @escaping () -> T) -> () -> [T] {
        { (0..<readInt()).map { _ in item() } }
    }

    @_optimize(none)
    static func readMap<T>(_ item: @escaping () -> T) -> () -> [String: T] {
        { Dictionary(readArray { (readString(), item()) }()) { _, last in last } }
    }

    static func writeInt(_ value: Int) -> String { value.description }
    static func writeBool(_ value: Bool) -> String { value.description }
    static func writeChar(_ value: Character) -> String { writeString(String(value)) }

    static func writeFloat(_ value: Double) -> String {
        value.isFinite ? value.description : value.isNaN ? "NaN" : value < 0 ? "-Infinity" : "Infinity"
    }

    @_optimize(none)
    static func writeString(_ text: String) -> String {
        var json = "\""
        for each in text.unicodeScalars {
            if each.value < 32 || each == "\"" || each == "\\" {
                json += each.value < 16 ? "\\u000" : "\\u00"
                json += String(each.value, radix: 16)
            } else {
                json.unicodeScalars.append(each)
            }
        }
        return json + "\""
    }

    @_optimize(none)
    static func writeArray<T>(_ item: @escaping (T) -> String) -> ([T]) -> String {
        { "[\($0.map(item).joined(separator: ","))]" }
    }

    @_optimize(none)
    static func writeMap<T>(_ item: @escaping (T) -> String) -> ([String: T]) -> String {
        { "{\($0.map { "\(writeString($0.key)):\(item($0.value))" }.joined(separator: ","))}" }
    }

    private static var lines = ""

    @_optimize(none)
    static func add(_ result: String?) { lines += result.map { "{\"result\":\($0)}\n" } ?? "{}\n" }

    /// What was returned has no JSON.
    @_optimize(none)
    static func finish(mistake: String) -> Never {
        lines += "{\"mistake\":\"\(mistake)\"}\n"
        finish()
        Glibc.exit(0)
    }

    static func finish() {
        let file = Glibc.fopen("result.json", "w")!
        Glibc.fputs(lines, file)
        Glibc.fclose(file)
    }
}
