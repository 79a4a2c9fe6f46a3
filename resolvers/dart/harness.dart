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

/// The argument that is changed in place.
Object? changed;

T watched<T>(T argument) => changed = argument;

/// What was returned has no JSON. [output] is what to write instead.
class Mistake {
  final Map<String, String> output;
  Mistake(String name) : output = {'mistake': name};
  Mistake.ofType(Object? value, [String detail = ''])
    : output = {'mistake': 'type', 'type': '${value.runtimeType}$detail'.replaceFirst(RegExp('^_'), '')};
}

/// A value of the wrong type must not pass for one of the right type.
typedef Writer = String Function(Object?);

String writeScalar(Object? value) => switch (value) {
  String() => jsonEncode(value),
  null || num() || bool() => '$value',
  _ => throw Mistake.ofType(value),
};

Writer writeArray(Writer item) =>
    (value) => value is List ? '[${value.map(item).join(',')}]' : writeScalar(value);

Writer writeMap(Writer item) => (value) {
  if (value is! Map) return writeScalar(value);
  for (final key in value.keys) {
    if (key is! String) throw Mistake.ofType(value, ' with ${key.runtimeType} keys');
  }
  return '{${value.entries.map((each) => '${jsonEncode(each.key)}:${item(each.value)}').join(',')}}';
};

/// The VM's own report has every frame, which from a deep recursion would pass the output limit.
T reporting<T>(T Function() call) {
  try {
    return call();
  } catch (error, trace) {
    stderr.writeln(['Unhandled exception:', error, ...LineSplitter.split('$trace').take(100)].join('\n'));
    exit(255);
  }
}

final _lines = StringBuffer();

void add(Writer? write, Object? result) {
  try {
    _lines.writeln(write == null ? '{}' : '{"result":${write(result)}}');
  } on Mistake catch (mistake) {
    _lines.writeln(jsonEncode(mistake.output));
  }
}

void finish() => File('result.json').writeAsStringSync('$_lines');
