// Reads a case's arguments, and writes what the student's function returns.
import 'dart:convert';
import 'dart:io';
import 'dart:typed_data';

late final Uint8List _input;
var _position = 0;

Future<void> readInput() async {
  final bytes = BytesBuilder(copy: false);
  await stdin.forEach(bytes.add);
  _input = (bytes..addByte(10)).takeBytes();
}

String readWord() {
  final start = _position;
  _position = _input.indexOf(10, start) + 1;
  return String.fromCharCodes(_input, start, _position - 1);
}

int readInt() => int.parse(readWord());
int readLong() => readInt();
double readFloat() => double.parse(readWord());
bool readBool() => readWord() == '1';

String readString() {
  final word = readWord();
  final bytes = [for (var at = 1; at < word.length; at += 2) int.parse(word.substring(at, at + 2), radix: 16)];
  // The decoder drops a byte-order mark that comes first, so something else does.
  return utf8.decode([32, ...bytes]).substring(1);
}

List<T> readArray<T>(T Function() item) => List.generate(readInt(), (_) => item());

Map<String, T> readMap<T>(T Function() item) => {for (var left = readInt(); left > 0; left--) readString(): item()};

/// A value of the wrong type is written as what it is, to be judged so. [entries] makes a node an array.
String _json(Object? value, [Object? Function(Object?)? entries]) => switch (value) {
  Map() => '{${value.entries.map((each) => '${jsonEncode('${each.key}')}:${_json(each.value, entries)}').join(',')}}',
  Iterable() => '[${value.map((each) => _json(each, entries)).join(',')}]',
  _ when entries != null => _json(entries(value)),
  String() => jsonEncode(value),
  null || num() || bool() => '$value',
  _ => jsonEncode({'dart': '$value'}),
};

void finish(Map<String, Object?> output, [Object? Function(Object?)? entries]) =>
    File('result.json').writeAsStringSync(_json(output, entries));
