"""runner/wire.h and protocol/wire.py say the same."""

import re

import pytest

from proxy.sandbox.images.inventory import RUNNER_SOURCES
from proxy.sandbox.protocol import wire

HEADER = re.sub(r"/\*.*?\*/", "", RUNNER_SOURCES["/tmp/wire.h"].decode(), flags=re.DOTALL)
CONSTANTS = dict(re.findall(r"^#define (\w+) (.+?) *$", HEADER, re.MULTILINE))
ENUMS = dict(re.findall(r"^enum (\w+) \{(.*?)\}", HEADER, re.MULTILINE | re.DOTALL))
STRUCTS = dict(re.findall(r"^struct (\w+) \{(.*?)\}", HEADER, re.MULTILINE | re.DOTALL))
NOT_SENT_AS_THEY_ARE = {"bytes", "reader", "rule", "filter", "setup", "script", "operation", "task", "archive_entry"}
PARTS_OF_OTHERS = {"cgroup_limits", "cgroup_usage"}


def namesake(name):
    return getattr(wire, name.removesuffix("_kind").title().replace("_", ""))


def members(name, kind="uint64_t"):
    """In order, with those of inner structs in their place. Any other type of member fails."""
    for declaration in STRUCTS[name].split(";")[:-1]:
        first, *words = re.findall(r"[^\s,]+", declaration)
        assert first in ("struct", kind)
        yield from members(words[0]) if first == "struct" else words


@pytest.mark.parametrize("name", CONSTANTS)
def test_a_constant_has_one_value(name):
    shift = re.fullmatch(r"\(1(?:ull)? << (\d+)\)", text := CONSTANTS[name])
    assert getattr(wire, name) == (1 << int(shift[1]) if shift else 2**64 - 1 if text == "UINT64_MAX" else int(text))


@pytest.mark.parametrize("name", ENUMS)
def test_an_enum_has_the_same_numbers(name):
    labels = [label.strip().removeprefix(f"{name.upper()}_") for label in ENUMS[name].split(",")]
    assert [(member.value, member.name) for member in namesake(name)] == list(enumerate(labels))


@pytest.mark.parametrize("name", sorted(STRUCTS.keys() - NOT_SENT_AS_THEY_ARE - PARTS_OF_OTHERS - {"header"}))
def test_a_struct_has_the_same_fields_in_the_same_order(name):
    assert namesake(name)._fields == tuple(members(name))


def test_a_frames_header_has_the_same_fields_in_the_same_order():
    fields = zip(members("header", "uint32_t"), wire.HEADER.unpack(wire.frame(1, 2, 3, b"four")[:-4]), strict=True)
    assert dict(fields) == {"kind": 1, "plan": 2, "tag": 3, "length": 4}
