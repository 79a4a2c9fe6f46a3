"""The student's side of a custom resolver: it loads their code, and does what the resolver asks of it.

The student's code can do anything to this process, so the resolver trusts nothing that comes from here.
"""

import builtins
import fcntl
import importlib
import io
import operator
import os
import select
import signal
import sys
import types
from _thread import RLock

from crossing import Pipes, Table, described, exception_of, fields_of, lineage_of

OUTPUT_BYTES, LAST_ENDING = int(sys.argv[1]), sys.argv[2]
ASKED = os.path.abspath(".judgeport/asked")
PROMPT_LINES, BUFFER_BYTES = 50, 8192
"""A call's first lines are sent at once, so that they outlive a crash. Later ones are gathered."""


def load(name):
    """Runs the source anew, as a module of that name."""
    renew_streams()
    module = types.ModuleType(name)
    module.__file__ = os.path.abspath("userCode.py")
    sys.modules[name] = module
    with open("userCode.py", "rb") as file:
        code = compile(file.read(), "userCode.py", "exec")
    try:
        exec(code, vars(module))
    except SystemExit as leaving:
        if name != "__main__" or leaving.code not in (None, 0):
            raise
    if name == "__main__" and (threading := sys.modules.get("threading")):
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    return module


def renew_streams():
    """The run before may have closed them, as `exit()` does."""
    sys.stdout, sys.stderr, sys.stdin = sys.__stdout__, sys.__stderr__, sys.__stdin__ = Writer(1), Writer(2), Reader()


def opened(file, mode="r", *given, plain=open, **named):
    if file in (0, "/dev/stdin"):
        return Reader(is_binary="b" in mode)
    return plain(file, mode, *given, **named)


ACTIONS = {
    **{name: getattr(builtins, name) for name in "getattr setattr delattr iter next len bool str repr dir".split()},
    **{name: getattr(builtins, name) for name in "int float reversed format isinstance issubclass".split()},
    "load": load,
    "vars": lambda value: {name: each for name, each in vars(value).items() if name != "__builtins__"},
    "copy": lambda value, how: getattr(importlib.import_module("copy"), how)(value),
}


class Printed:
    """What has been written to sys.stdout and sys.stderr, or to their descriptors, and not yet sent."""

    def __init__(self):
        self.parts, self.waiting, self.size, self.lines = [], 0, 0, 0
        self._files = {stream: os.open("/tmp", os.O_TMPFILE | os.O_RDWR) for stream in (1, 2)}
        for stream, file in self._files.items():
            os.dup2(file, stream)

    def add(self, stream, text):
        with side.sending:
            self._gather()
            self.parts.append((stream, text))
            self.waiting += len(text)
            self.size += len(text)
            self.lines += text.endswith("\n")
            if self.size > OUTPUT_BYTES:
                signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
                os.kill(os.getpid(), signal.SIGXFSZ)
            if self.waiting > BUFFER_BYTES or (self.lines <= PROMPT_LINES and text.endswith("\n")):
                side.send({})

    def _gather(self):
        for stream, file in self._files.items():
            if size := os.lseek(file, 0, os.SEEK_CUR):
                self.parts.append((stream, os.pread(file, min(size, OUTPUT_BYTES), 0).decode(errors="replace")))
                os.ftruncate(file, os.lseek(file, 0, os.SEEK_SET))

    def taken(self):
        self._gather()
        merged = []
        for stream, text in self.parts:
            if not merged or merged[-1][0] != stream:
                merged.append((stream, []))
            merged[-1][1].append(text)
        self.parts, self.waiting = [], 0
        return [(stream, "".join(texts)) for stream, texts in merged]


class Writer(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, stream):
        self._stream, self.buffer = stream, open(stream, "wb", buffering=0, closefd=False)  # noqa: SIM115

    def write(self, text):
        printed.add(self._stream, "".join([text]))
        return len(text)

    def fileno(self):
        return self._stream

    def reconfigure(self, **_):
        """There is nothing to set."""


class Reader(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, is_binary=False):
        self._convert, self.buffer = (str.encode, None) if is_binary else (str, Reader(is_binary=True))

    def readable(self):
        return True

    def read(self, size=-1):
        return self._convert(side.ask("read", size))

    def readline(self, size=-1):
        return self._convert(side.ask("readline", size))

    read1 = readline

    def reconfigure(self, **_):
        """There is nothing to set."""


class Side:
    TAGS = ("handle", "given", "iterator", "exception")

    def __init__(self):
        self.pipes, self.sending, self._asking = Pipes(), RLock(), RLock()
        self._handles, self._classes = {}, {}
        self._given, self._origins = {}, {}
        """The author's functions and immutable values, which go back as themselves."""
        self.is_working = False

    def put(self, value, table):
        if id(value) in self._origins:
            return {"given": self._origins[id(value)]}
        if isinstance(value, type) and issubclass(value, BaseException):
            return {"exception": lineage_of(value)}
        self._handles[id(value)] = value
        return {"handle": [id(value), type(value).__name__, callable(value), isinstance(value, type)]}

    def take(self, tag, content):
        if tag == "handle":
            return self._handles[content]
        if tag == "exception":
            return getattr(builtins, content[-1])
        if tag == "iterator":
            return iter(lambda: self.ask(content), object())
        number, pickled = content
        if number not in self._given:
            self._given[number] = (
                importlib.import_module("pickle").loads(bytes.fromhex(pickled))
                if pickled
                else lambda *given, **named: self.ask(number, *given, **named)
            )
        self._origins[id(self._given[number])] = content
        return self._given[number]

    def new(self, kind):
        """Of the author's class if its module is here, and else of a bare one of that name."""
        module, name = kind
        if (module, name) not in self._classes:
            found = module and operator.attrgetter(name)(importlib.import_module(module))
            self._classes[module, name] = found or type(name, (), {})
        return object.__new__(self._classes[module, name])

    def fields(self, value, kind):
        return fields_of(value)

    def fill(self, value, kind, fields):
        for name, each in fields.items():
            object.__setattr__(value, name, each)

    def send(self, message):
        with self.sending:
            self.pipes.send(message | {"printed": printed.taken()})

    def ask(self, function, /, *given, **named):
        """Calls something of the resolver's, which may call back meanwhile."""
        with self._asking:
            table, self.is_working = Table(self), False
            self.send({"call": function, "given": table.put((given, named)), "rows": table.rows()})
            while "do" in (reply := self.pipes.receive()):
                self.serve(reply)
            self.is_working = True
        if "value" not in reply and "raised" not in reply:  # the resolver has given up on this call
            os._exit(1)
        if "raised" in reply:
            raise exception_of(*reply["raised"])
        table.read(reply["rows"])
        return table.take(reply["value"])

    def serve(self, request):
        table, sent = Table(self), request["rows"]
        try:
            try:
                self.is_working = True
                table.read(sent)
                given, named = table.take(request["given"])
                value = (ACTIONS.get(request["do"]) or getattr(operator, request["do"]))(*given, **named)
                reply = {"value": table.put(value)}
            except SystemExit:
                raise
            except BaseException as error:
                reply = {"raised": described(error), "trace": trace_of(error)}
            flush()
            rows = table.changes(sent)
        except SystemExit as leaving:
            flush()
            self.send({})
            os._exit(leaving.code & 255 if isinstance(leaving.code, int) else int(leaving.code is not None))
        self.is_working = False
        self.send(reply | {"id": request["id"], "rows": rows})


def flush():
    """The student may have put a buffered stream in the place of ours."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            stream.flush()


def trace_of(error):
    """The last few of the student's own frames."""
    places, trace = [], error.__traceback__
    while trace:
        if (code := trace.tb_frame.f_code).co_filename == "userCode.py":
            places.append(f'  File "userCode.py", line {trace.tb_lineno}, in {code.co_name}')
        trace = trace.tb_next
    return "\n".join(places[-5:])


def leave_if_given_up(*_):
    """The resolver writes during a call only if it has stopped waiting for it, as at a timeout of its own."""
    if side.is_working and select.select([side.pipes.reader], [], [], 0)[0]:
        os._exit(1)


side = Side()
side.pipes.send({"fresh": LAST_ENDING})
while "begin" not in side.pipes.receive():  # the rest was meant for the process before
    pass
printed = Printed()
renew_streams()
builtins.open = opened
builtins.input = lambda *prompt: side.ask("input", *map(str, prompt))
sys.argv, sys.path[0] = ["userCode.py"], os.getcwd()
signal.signal(signal.SIGIO, leave_if_given_up)
fcntl.fcntl(side.pipes.reader, fcntl.F_SETOWN, os.getpid())
fcntl.fcntl(side.pipes.reader, fcntl.F_SETFL, os.O_ASYNC)
open(ASKED, "w").close()
while "do" in (request := side.pipes.receive()):
    printed.size = printed.lines = 0
    side.serve(request)
os._exit(1)
