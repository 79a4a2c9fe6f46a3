"""A function's or a class's signature, checked, so that its names and types are safe to put into source code."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import Design, Function, FunctionProblem, StarterRequest

IDENTIFIER = re.compile(r"(?!_+$)[A-Za-z_][A-Za-z0-9_]{0,63}")
MAX_DEPTH = 32
EMPTY: dict[str, Any] = {"int": 0, "long": 0, "float": 0.0, "bool": False, "char": "a", "string": "", "void": None}
KINDS = {kind.lower(): kind for kind in (*EMPTY, "ListNode", "TreeNode")}


class Type(Struct, frozen=True):
    kind: str
    """A key of EMPTY, or ListNode, TreeNode, array or map."""
    item: "Type | None" = None

    def __str__(self) -> str:
        if not self.item:
            return self.kind
        return f"{self.item}[]" if self.kind == "array" else f"map<string,{self.item}>"

    @property
    def id(self) -> str:
        """A name for it that can be part of an identifier."""
        return f"{self.kind}_{self.item.id}" if self.item else self.kind

    @property
    def leaf(self) -> str:
        return self.item.leaf if self.item else self.kind

    def parts(self) -> Iterator["Type"]:
        """Itself, after every type that it is made of."""
        if self.item:
            yield from self.item.parts()
        yield self

    def without_char(self) -> "Type":
        return Type("string" if self.kind == "char" else self.kind, self.item and self.item.without_char())

    def empty(self) -> Any:
        return {} if self.kind == "map" else EMPTY.get(self.kind, [])


class Parameter(Struct, frozen=True):
    name: str
    type: Type


class Signature(Struct, frozen=True):
    name: str
    params: tuple[Parameter, ...]
    returns: Type
    changed: int | None = None
    """The index of the parameter that is changed in place."""
    methods: "tuple[Signature, ...]" = ()
    """If it is a class, whose constructor takes `params`."""

    @property
    def result(self) -> Type:
        """That of the value which is judged."""
        return self.returns if self.changed is None else self.params[self.changed].type

    @property
    def results(self) -> list[Type]:
        return [each.result for each in self.methods or (self,)]


def check_identifier(name: str, field: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        raise InputError(f"`{field}` must be an identifier: up to 64 ASCII letters, digits and _, with no digit first")


def _parse(text: str, depth: int = 0) -> Type | None:
    if depth > MAX_DEPTH:
        return None
    if text.endswith("[]"):
        return (item := _parse(text[:-2], depth + 1)) and Type("array", item)
    if text.startswith("map<string,") and text.endswith(">"):
        return (item := _parse(text[len("map<string,") : -1], depth + 1)) and Type("map", item)
    return Type(KINDS[text]) if text in KINDS and not (depth and text == "void") else None


def type_of(text: str, field: str) -> Type:
    if len(text) > 1000 or not (parsed := _parse("".join(text.lower().split()))):
        raise InputError(
            f"`{field}`: {text[:60]!r} is not a type. The types are {', '.join(KINDS.values())}, "
            f"T[] and map<string,T>, nested up to {MAX_DEPTH} deep"
        )
    return parsed


def _changed(function: Function, signature: Signature) -> int:
    names = [param.name for param in signature.params]
    if function.mutates not in names:
        raise InputError(f"`function.mutates` must name a parameter. They are {names}")
    if signature.returns.kind != "void":
        raise InputError('`function.mutates` needs "returns": "void", as the changed parameter is the result')
    if (of := signature.params[index := names.index(function.mutates)].type).kind in EMPTY:
        hint = " For text, use char[]." if of.kind == "string" else ""
        raise InputError(f"`function.mutates`: only an array, a map, a list or a tree can be changed in place.{hint}")
    return index


def _callable(function: Function, at: str) -> Signature:
    check_identifier(function.name, f"{at}.name")
    params: dict[str, Parameter] = {}
    for index, param in enumerate(function.params):
        field = f"{at}.params[{index}]"
        check_identifier(param.name, f"{field}.name")
        if param.name in params:
            raise InputError(f"`{field}.name`: {param.name} is the name of an earlier parameter")
        params[param.name] = Parameter(param.name, type_of(param.type, f"{field}.type"))
        if params[param.name].type.kind == "void":
            raise InputError(f"`{field}.type`: void is only for `returns`")
    return Signature(function.name, tuple(params.values()), type_of(function.returns, f"{at}.returns"))


def _of_class(design: Design) -> Signature:
    constructor, methods = _callable(Function(design.name, "void", design.params), "class"), {}
    if not design.name[0].isupper():
        raise InputError("`class.name` must start with a capital letter, as some languages require")
    for index, method in enumerate(design.methods):
        at = f"class.methods[{index}]"
        if method.mutates:
            raise InputError(f"`{at}.mutates`: only a function can be judged by what it changes")
        if method.name.startswith("_") or method.name.lower() in methods:
            raise InputError(f"`{at}.name` must start with a letter, and differ from the others by more than case")
        methods[method.name.lower()] = _callable(method, at)
    return replace(constructor, methods=tuple(methods.values()))


def signature_of(sent: FunctionProblem | StarterRequest) -> Signature:
    if sent.design and not sent.function:
        return _of_class(sent.design)
    if sent.design or not sent.function:
        raise InputError("Give either `function` or `class`")
    signature = _callable(sent.function, "function")
    if isinstance(sent.function.mutates, str):
        return replace(signature, changed=_changed(sent.function, signature))
    return signature
