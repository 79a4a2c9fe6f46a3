"""A C# `Solution` for the resolver's side, whose members forward to the student's.

The student's side describes them, so the description is hostile. Only checked names and known types get into the
source.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from contracts.plan import File

SYSTEM = """Object Boolean Char String Byte SByte Int16 UInt16 Int32 UInt32 Int64 UInt64 Int128 UInt128 Single Double
    Decimal DateTime DateTimeOffset DateOnly TimeOnly TimeSpan DayOfWeek Guid Nullable`1 Numerics.BigInteger
    Numerics.Complex"""
GENERIC = """List`1 IList`1 IReadOnlyList`1 ICollection`1 IReadOnlyCollection`1 IEnumerable`1 HashSet`1 SortedSet`1
    ISet`1 IReadOnlySet`1 Queue`1 Stack`1 LinkedList`1 Dictionary`2 SortedDictionary`2 SortedList`2 IDictionary`2
    IReadOnlyDictionary`2 KeyValuePair`2"""
LIBRARY = (
    *(f"System.{name}" for name in SYSTEM.split()),
    *(f"System.Collections.Generic.{name}" for name in GENERIC.split()),
    *(f"System.{name}`{count}" for name in ("Tuple", "ValueTuple") for count in range(1, 9)),
)
IDENTIFIER = re.compile(r"[^\W\d]\w{0,199}")
DECLARATIONS = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])\'|(?P<brace>[{};])'
    r"|\b(?P<kind>namespace|record\s++(?:class|struct)|class|struct|record|enum|interface)\s++"
    r"(?!where\b)(?P<name>[\w.]++)\s*+(?:<(?P<generic>[\w\s,]*+)>)?"
)


class Type(Struct):
    name: str = ""
    rank: Annotated[int, Meta(ge=0, le=32)] = 0
    of: list["Type"] = []


class Parameter(Struct):
    name: str
    type: Type
    passing: Literal["", "ref", "out", "params"]


class Member(Struct):
    number: Annotated[int, Meta(ge=0, le=10**6)]
    kind: Literal["Constructor", "Method", "Property", "Field"]
    name: str
    static: bool
    type: Type
    parameters: Annotated[list[Parameter], Meta(max_length=30)]
    optional: Annotated[int, Meta(ge=0, le=30)] = 0
    """How many of the last parameters may be left out."""


def authors_types(files: Iterable[File]) -> list[str]:
    """Those that both sides compile, as the runtime names them."""
    names = []
    for file in files:
        scopes, opened = [""], ""
        for match in DECLARATIONS.finditer(file.content.decode(errors="replace")):
            if match["kind"] == "namespace":
                opened = f"{scopes[-1]}{match['name']}."
            elif match["kind"]:
                count = f"`{match['generic'].count(',') + 1}" if match["generic"] else ""
                names.append(f"{scopes[-1]}{match['name']}{count}")
                opened = f"{names[-1]}+"
            elif match["brace"] == "{":
                scopes, opened = [*scopes, opened or scopes[-1]], ""
            elif match["brace"] == ";":
                scopes[-1], opened = opened if opened.endswith(".") else scopes[-1], ""
            elif match["brace"] and scopes[1:]:
                scopes.pop()
    return [name for name in names if name != "Solution"]


class _Writer:
    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known)
        self._refused: str | None = None

    def _type(self, kind: Type) -> str:
        """One that cannot cross becomes `dynamic`, so that a script which never uses it still compiles."""
        inner, ranks = kind, ""
        while inner.rank and len(inner.of) == 1:
            inner, ranks = inner.of[0], f"{ranks}[{',' * (inner.rank - 1)}]"
        name, _, count = inner.name.partition("`")
        if inner.name not in self._known or count != str(len(inner.of) or ""):
            self._refused = re.sub(r"[^\w.]", "", name.rpartition("+")[2])[:200] or "?"
            return "dynamic"
        given = f"<{', '.join(map(self._type, inner.of))}>" if inner.of else ""
        return f"global::{name.replace('+', '.')}{given}{ranks}"

    def member(self, member: Member) -> str:
        self._refused = None
        names = [f"@{each.name}" for each in member.parameters]
        types = [self._type(each.type) for each in member.parameters]
        returns = "void" if member.type.name == "System.Void" else self._type(member.type)
        declared = ", ".join(
            f"{each.passing} {kind} {name}" for each, kind, name in zip(member.parameters, types, names, strict=True)
        )
        given = ["null" if each.passing == "out" else f"@{each.name}" for each in member.parameters]
        target, static = ("null", "static ") if member.static else ("judgeportInstance", "")
        label = "Solution" if member.kind == "Constructor" else f"Solution.{member.name}"

        def call(*more: str) -> str:
            if self._refused:
                return f'Judgeport.Student.Refuse("{label} uses {self._refused}, a type that cannot cross")'
            return f"Judgeport.Student.Call({member.number}, {target}, [{', '.join([*given, *more])}])"

        back = "".join(
            f"{name} = ({kind})judgeportReply[{at}]; "
            for at, (each, kind, name) in enumerate(zip(member.parameters, types, names, strict=True), 1)
            if each.passing in ("ref", "out")
        )
        if member.kind == "Constructor":
            made = f"_ = (judgeportInstance = new({member.number}, [{', '.join(given)}])).Number"
            return f"public Solution({declared}) {{ {call() if self._refused else made}; }}"
        if member.kind == "Method":
            ending = "" if returns == "void" else f"return ({returns})judgeportReply[0]; "
            body = f"var judgeportReply = {call()}; {back}{ending}"
            return f"public {static}{returns} @{member.name}({declared}) {{ {body}}}"
        name = f"this[{declared}]" if declared else f"@{member.name}"
        return f"public {static}{returns} {name} {{ get => ({returns}){call()}[0]; set => {call('value')}; }}"


def source_of(described: bytes, authors: Iterable[str]) -> str:
    """Raises ValueError. Optional parameters become overloads, and those that end up alike become one. There is always
    a class, or the script's `Solution` would be the reference's."""
    try:
        members = msgspec.json.decode(described, type=list[Member])
        writer = _Writer([*LIBRARY, *authors])
        lines: dict[tuple[str, str], str] = {}
        for member in members:
            names = [member.name.replace(".ctor", "_"), *(each.name for each in member.parameters)]
            if all(map(IDENTIFIER.fullmatch, names)):
                for left_out in range(min(member.optional, len(member.parameters)) + 1):
                    line = writer.member(replace(member, parameters=member.parameters[: -left_out or None]))
                    taken = re.sub(r" @\w+|^[^(]*", "", line.partition(" {")[0])
                    signature = member.name, taken.replace("dynamic", "global::System.Object")
                    lines[signature] = lines.get(signature, line) if left_out or "dynamic" in taken else line
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("The members of Solution cannot be read") from None
    body = "\n    ".join(["readonly Judgeport.Instance judgeportInstance;", *lines.values()])
    return f"class Solution\n{{\n    {body}\n}}\n"
