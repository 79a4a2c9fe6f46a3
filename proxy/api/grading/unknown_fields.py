"""What to say of a field that a grading request does not have."""

import difflib
import re

import msgspec.inspect as inspect

UNKNOWN = re.compile(r"Object contains unknown field `(.*?)`(?: - at `\$\.([\w.\[\]]+)`)?", re.DOTALL)
MEANT = {
    "public": "hidden private secret visible sample is_hidden is_public is_private is_sample",
    "stdin": "input in",
    "input": "stdin args arguments params",
    "expected": "output out stdout answer result expected_output",
    "source": "code source_code solution",
    "code": "source source_code test",
    "language": "language_id lang",
    "cases": "tests test_cases",
    "tests": "cases test_cases assertions",
    "returns": "type return_type",
    "params": "args arguments",
    "mutates": "in_place inplace modifies",
    "tolerance": "epsilon eps precision",
    "cpu_ms": "time time_limit cpu_time_limit timeout",
    "memory_bytes": "memory memory_limit",
    "groups": "subtasks",
    "group": "subtask",
    "needs": "dependencies depends_on require_pass",
    "func_name": "function function_name name",
}
"""Other systems' names for each field."""
LIMIT = re.compile(r"limit|timeout|memory|^cpu|^wall|^time$")
OF_LIMITS = "Limits go in `limits`, as `cpu_ms`, `wall_ms`, `memory_bytes`, `stack_bytes` and `output_bytes`."


def _fields_at(kind: inspect.Type, names: list[str]) -> list[str]:
    """Empty if the names lead nowhere, as when a field's own name looks like a path."""
    if isinstance(kind, inspect.UnionType | inspect.ListType):
        return _fields_at(kind.types[0] if isinstance(kind, inspect.UnionType) else kind.item_type, names)
    if isinstance(kind, inspect.DictType):
        return _fields_at(kind.value_type, names)
    fields = {field.encode_name: field.type for field in kind.fields} if isinstance(kind, inspect.StructType) else {}
    if not names:
        return list(fields)
    return _fields_at(fields[names[0]], names[1:]) if names[0] in fields else []


def _advice(name: str, fields: list[str]) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name.strip()).lower()
    meant = [field for field in fields if name in MEANT.get(field, "").split()]
    if not meant and name != "limit" and LIMIT.search(name):
        return f"{OF_LIMITS} "
    meant = meant or difflib.get_close_matches(name, fields, n=1)
    return f"Did you mean `{meant[0]}`? " if meant else ""


def explained(message: str, shape: type) -> str:
    """msgspec's message, with the name that was probably meant if it is about an unknown field."""
    if not (match := UNKNOWN.fullmatch(message)):
        return message
    name, path = match[1][:64], match[2] or ""
    fields = _fields_at(inspect.type_info(shape), re.findall(r"[a-z_]+", path))
    place = f"{path}.{name}" if path else name
    return f"`{place}` is not a field. {_advice(name, fields)}The fields there are: {', '.join(fields)}"
