"""The student's process, as the resolver's side talks to it. Nothing that it sends is trusted."""

import builtins
import io
import itertools
import os
import sys
import types
from _thread import RLock
from collections.abc import Iterator
from enum import Enum

from crossing import Pipes, Table, class_of, described, exception_of, fields_of
from guard import ROOT, refuse
from handles import State, is_handle, new_handle, state_of

LOGGED_BYTES = 2000
"""Of what the student prints where the script has not redirected it. More could use up the script's own limit."""
READERS = {
    "input": lambda *prompt: builtins.input(*prompt[:1]),
    "read": lambda size: sys.stdin.read(size),
    "readline": lambda size: sys.stdin.readline(size),
}


class ProgramEndedError(Exception):
    __module__ = "builtins"


def _shared_module(kind):
    """Its name if the student has it too, nothing if it is the author's alone, and None if it is a library's."""
    path = os.path.relpath(getattr(sys.modules.get(kind.__module__), "__file__", None) or "/", ROOT)
    if path.startswith("..") and kind is not types.SimpleNamespace:
        return None
    return "" if path.startswith(("_", "..")) or "<locals>" in kind.__qualname__ else kind.__module__


class Student:
    TAGS = ("handle", "given", "exception")

    def __init__(self):
        self.process = 0
        """Counts them. A handle is of one."""
        self._pipes, self._lock, self._ids = Pipes(), RLock(), itertools.count()
        self._handles, self._given = {}, {}
        self._needs_greeting, self._is_muted = True, False
        self._logs, self._log_room = (sys.stdout, sys.stderr), LOGGED_BYTES

    def put(self, value, table):
        kind = type(value)
        if is_handle(value):
            return {"handle": self._current(state_of(value))}
        if isinstance(value, type) and issubclass(value, BaseException):
            return {"exception": [next(each.__name__ for each in value.__mro__ if each in vars(builtins).values())]}
        if callable(value):
            self._given[id(value)] = value
            return {"given": [id(value), None]}
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            self._given[id(value)] = value.__next__
            return {"iterator": id(value)}
        module, is_member = _shared_module(kind), isinstance(value, Enum)
        if module is not None and not (module and is_member):
            return table.add(value, [module, kind.__qualname__ if module else kind.__name__])
        if is_member or kind is slice or kind.__hash__ not in (None, object.__hash__):  # it cannot change, as a date
            self._given[id(value)] = value
            return {"given": [id(value), __import__("pickle").dumps(value).hex()]}
        return refuse(f"A value of type {kind.__name__} cannot be passed to the student's code")

    def take(self, tag, content):
        if tag == "given":
            return self._given[content[0]]
        if tag == "exception":
            return class_of(content)
        number, name, can_be_called, is_class = content
        if number not in self._handles:
            self._handles[number] = new_handle(State(self, number, is_class), name, bool(can_be_called))
        return self._handles[number]

    def new(self, kind):
        raise TypeError("only plain values are copied to the resolver")

    def fields(self, value, kind):
        """Of a class that the student does not have, just what is public. Its methods are called on this side."""
        if kind[0]:
            return fields_of(value)
        methods = (name for name in dir(type(value)) if callable(getattr(type(value), name)))
        fields = {name: getattr(value, name) for name in methods if name[0] != "_"} | fields_of(value)
        return {name: each for name, each in fields.items() if name[0] != "_"}

    def fill(self, value, kind, fields):
        """The student cannot put anything in a method's place."""
        before = fields_of(value)
        for name, each in fields.items():
            if (kind[0] or name[0] != "_") and (name in before or not hasattr(value, name)):
                object.__setattr__(value, name, each)

    def _current(self, state):
        """A function, or an object made with no arguments, is made again after its process has ended."""
        if state.process != self.process:
            if not state.recipe:
                raise ProgramEndedError("The object was lost when the program ended")
            was_muted, self._is_muted = self._is_muted, True
            try:
                again = self.do(*state.recipe)
            finally:
                self._is_muted = was_muted
            if not is_handle(again):
                raise ProgramEndedError("The object was lost when the program ended")
            state.number, state.process = state_of(again).number, self.process
        return state.number

    def do(self, action, /, *given, **named):
        with self._lock:
            if self._needs_greeting:
                while "fresh" not in self._pipes.receive():
                    pass
                self._begin()
            table, number = Table(self), f"{os.getpid()}.{next(self._ids)}"
            request = {"do": action, "id": number, "given": table.put((given, named)), "rows": table.rows()}
            value = self._outcome(self._exchange(request), table, action)
        remade = action in ("load", "getattr") or (action == "call" and state_of(given[0]).is_class and not given[1:])
        if remade and not named and is_handle(value):
            state_of(value).recipe = state_of(value).recipe or (action, *given)
        for name, each in value.items() if action == "vars" and type(value) is dict else ():
            if is_handle(each):
                state_of(each).recipe = state_of(each).recipe or ("getattr", *given, name)
        return value

    def _begin(self):
        self._pipes.send({"begin": True})
        self._needs_greeting = False

    def _forget(self):
        self.process += 1
        self._handles = {}

    def _exchange(self, request):
        process = self.process
        try:
            self._pipes.send(request)
            while (message := self._pipes.receive()).get("id") != request["id"] and "fresh" not in message:
                self._print(message)
                if "call" in message:
                    reply = self._called(message)
                    if process != self.process:
                        raise ProgramEndedError("The program ended before the function returned")
                    self._pipes.send(reply)
        except BaseException:
            if process == self.process:  # the script has given up on the call, so its process is told to go
                self._pipes.send({})
                self._forget()
                self._needs_greeting = True
            raise
        if "fresh" in message:
            self._forget()
            self._begin()
            raise ProgramEndedError(str(message["fresh"]))
        self._print(message)
        return message

    def _print(self, message):
        for stream, text in () if self._is_muted else message.get("printed", ()):
            if (file := sys.stdout if stream == 1 else sys.stderr) in self._logs:
                text = text[: self._log_room].encode(errors="replace").decode()
                self._log_room -= len(text)
            file.write(text)

    def _called(self, message):
        try:
            (table := Table(self)).read(message["rows"])
            given, named = table.take(message["given"])
            value = (READERS.get(message["call"]) or self._given[message["call"]])(*given, **named)
            return {"value": table.put(value), "rows": table.changes(message["rows"])}
        except Exception as error:
            return {"raised": described(error)}

    def _outcome(self, reply, table, action):
        try:
            table.read(reply["rows"])
            if "raised" not in reply:
                return table.take(reply["value"])
            error = exception_of(*reply["raised"])
            if isinstance(error, StopIteration | StopAsyncIteration) and action != "next":
                error = RuntimeError("The function raised StopIteration")  # or it would end a loop of the script's
            if reply["trace"]:
                error.add_note(reply["trace"])
        except Exception as cause:
            error = TypeError(f"What the program returned cannot be read: {type(cause).__name__}")
        raise error
