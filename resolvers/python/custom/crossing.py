"""What both sides of a custom resolver share: lines of JSON on two pipes, and values as they cross."""

import builtins
import json
import os
from collections import deque

from typed_values import decode, encode

MAX_LINE_BYTES = 2**26
AS_THEY_ARE = {type(None), bool, float, str}
MUTABLE = {"list": list, "dict": dict, "set": set, "deque": deque, "bytearray": bytearray}
IMMUTABLE = {"tuple": tuple, "frozenset": frozenset}


class Pipes:
    """Takes over stdin and stdout, so that the process cannot use them by mistake."""

    def __init__(self):
        self.reader, self._out = os.fdopen(os.dup(0), "rb"), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message):
        """The first newline ends whatever was left half written."""
        data = memoryview(f"\n{json.dumps(message)}\n".encode())
        while data:
            data = data[os.write(self._out, data) :]

    def receive(self):
        while line := self.reader.readline(MAX_LINE_BYTES):
            try:
                if line != b"\n" and type(message := json.loads(line)) is dict:
                    return message
            except (ValueError, RecursionError):
                continue
        raise EOFError


class Table:
    """The mutable values of one call. Each is a row, to which others refer by number. So what is shared or cyclic
    stays so, and the rows that the call changed can be written back. A side says what becomes of other values."""

    def __init__(self, side):
        self.side, self.values, self.kinds, self._numbers = side, [], [], {}

    def add(self, value, kind):
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.values)
            self.values.append(value)
            self.kinds.append(kind)
        return {"row": self._numbers[id(value)]}

    def put(self, value):
        kind = type(value)
        if kind in AS_THEY_ARE or (kind is int and value.bit_length() < 4096):
            return value
        if id(value) in self._numbers:
            return {"row": self._numbers[id(value)]}
        for name, base in MUTABLE.items():
            if issubclass(kind, base):
                return self.add(value, name)
        for name, base in IMMUTABLE.items():
            if issubclass(kind, base):
                return {name: [self.put(item) for item in value]}
        try:
            return encode(value)
        except TypeError:
            return self.side.put(value, self)

    def rows(self):
        """Putting one row's content may add others."""
        rows = []
        while len(rows) < len(self.values):
            value, kind = self.values[len(rows)], self.kinds[len(rows)]
            if kind == "dict" or type(kind) is list:
                pairs = value.items() if kind == "dict" else self.side.fields(value, kind).items()
                content = [[self.put(key), self.put(item)] for key, item in pairs]
            else:
                content = value.hex() if kind == "bytearray" else [self.put(item) for item in value]
            rows.append([kind, content])
        return rows

    def changes(self, sent):
        """The rows, with None for each that is as it was sent. An object has just the fields that changed, as its
        methods may have changed others on their own side."""
        rows = self.rows()
        for at, (kind, content) in enumerate(sent):
            if repr(rows[at][1]) == repr(content):
                rows[at] = None
            elif type(kind) is list:
                before = set(map(repr, content))
                rows[at][1] = [pair for pair in rows[at][1] if repr(pair) not in before]
        return rows

    def take(self, node):
        if type(node) is not dict:
            return decode(node) if type(node) is list else node
        ((tag, content),) = node.items()
        if tag == "row":
            return self.values[content]
        if tag in IMMUTABLE:
            return IMMUTABLE[tag](map(self.take, content))
        return self.side.take(tag, content) if tag in self.side.TAGS else decode(node)

    def read(self, rows):
        """A row of None has not changed. Objects are filled first, as a set may hash them by their fields."""
        for kind, _ in rows[len(self.values) :]:
            self.add(self.side.new(kind) if type(kind) is list else MUTABLE[kind](), kind)
        for at in sorted(range(len(rows)), key=lambda at: type(self.kinds[at]) is not list):
            if rows[at]:
                self._fill(self.values[at], self.kinds[at], rows[at][1])

    def _fill(self, value, kind, content):
        if kind == "dict" or type(kind) is list:
            items = {self.take(key): self.take(item) for key, item in content}
        else:
            items = bytes.fromhex(content) if kind == "bytearray" else list(map(self.take, content))
        if type(kind) is list:
            self.side.fill(value, kind, items)
        else:
            value.clear()
            (value.update if kind in ("dict", "set") else value.extend)(items)


def fields_of(value):
    state = object.__getstate__(value)
    return {**(state[0] or {}), **state[1]} if type(state) is tuple else dict(state or {})


def lineage_of(kind):
    """An exception's own class names, and last its nearest built-in one."""
    names = []
    for base in kind.__mro__:
        if issubclass(base, BaseException):
            names.append(base.__name__)
            if getattr(builtins, base.__name__, None) is base:
                break
    return names


def class_of(names, made={}):  # noqa: B006
    """Always an Exception, so that a script's handler gets it."""
    kind = getattr(builtins, names[0], None) if len(names) == 1 else None
    if isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, BaseExceptionGroup):
        return kind
    if (key := tuple(names)) not in made:
        base = class_of(names[1:]) if names[1:] else Exception
        made[key] = type(names[0], (base,), {"__module__": "builtins", "__str__": _message})
    return made[key]


def _message(error):
    return str(error.args[0]) if error.args else ""


def described(error):
    try:
        arguments = encode(list(error.args))
    except TypeError:
        arguments = None
    return [lineage_of(type(error)), str(error), arguments]


def exception_of(names, message, arguments):
    """A built-in one is of its own class, unless that cannot be made to have the message."""
    kind = class_of(names)
    for given in (arguments, [message]):
        try:
            if str(error := kind(*decode(given))) == message:
                return error
        except Exception:
            continue
    error = (kind := class_of([names[0], *names])).__new__(kind)
    error.args = (message,)
    return error
