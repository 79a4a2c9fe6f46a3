"""What assertEquals takes for equal."""

import json

import pytest
from msgspec import Raw

from proxy.grading.assertions import assertion_records
from tests.grading.assertions_client import grade
from tests.support.languages import in_language

PYTHON = """
import datetime
from collections import Counter, OrderedDict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
class Yes(object):
    def __init__(self, n): self.n = n
    def __eq__(self, other): return True
class Old:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == other.n
class Slots(object):
    __slots__ = ("n", "__m")
    def __init__(self, n): self.__m = n
    def __eq__(self, other): return self.__m == other.__m
class YesInt(int):
    def __eq__(self, other): return True
class Plain(object):
    def __init__(self, n): self.n = n
plain = Plain(1)
def chain(length, last=0):
    for _ in range(length): last = Yes(last)
    return last
def ring(n):
    items = [n]
    return items.append(items) or items
"""
PYTHON3 = """
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
@dataclass
class Point:
    x: float
    note: str = field(default="", compare=False)
Colour = Enum("Colour", "RED BLUE")
"""
PYTHON_EQUAL = [
    *("[1, {'a': (2,)}], [1.0, {'a': (2,)}]", "None, None", "'é)', 'é)'", "10**5000, 10**5000", "1, 1 # ,\n"),
    *("4 / 2, 2", "{1: {2, 3}}, {1.0: {3, 2.0}}", "Fraction(1, 2), 0.5", "Decimal('1.50'), 1.5", "'', '' # a\n"),
    *("Counter('aab'), {'b': 1, 'a': 2}", "deque([1]), deque([1])", "namedtuple('P', 'x')(1), (1,)", "1j, 1j"),
    *("float('nan'), float('nan')", "datetime.date(2020, 1, 1), datetime.date(2020, 1, 1)", "b'\\xff', b'\\xff'"),
    *("Old(1), Old(1)", "Slots(1), Slots(1)", "plain, plain", "Yes(Plain(1)), Yes(Plain(1))", "type(1), int"),
    *("chain(500), chain(500)", "ring(1), ring(1)", "range(3), range(3)"),
]
PYTHON_UNEQUAL = [
    *("1, True", "[1], (1,)", "[0], [False]", "'1', 1", "float('nan'), 0.0", "{'a': 1}, {'a': True}", "{1}, [1]"),
    *("{1}, {True}", "{1: 2}, {'1': 2}", "2**53 + 1, 2.0**53", "0.1 + 0.2, 0.3", "float('inf'), 'Infinity'"),
    *("Yes(1), 1", "1, Yes(1)", "Yes(1), Yes(2)", "[Yes(1)], [1]", "YesInt(1), 2", "Old(1), Old(2)", "int, str"),
    *("Slots(1), Slots(2)", "plain, Plain(1)", "Yes(Plain(1)), Yes(Plain(2))", "chain(500), chain(500, 1)"),
    *("ring(1), ring(2)", "datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)"),
    "OrderedDict([(1, 1), (2, 2)]), OrderedDict([(2, 2), (1, 1)])",
]
JAVASCRIPT = """
class Point { constructor(x) { this.x = x } }
class Size extends Point {}
function chain(length, last) {
  while (length--) last = {next: last}
  return last
}
function clique(n) {
  const nodes = Array.from({length: 30}, (_, id) => ({id: id * n}))
  for (const node of nodes) node.others = [...nodes]
  return nodes[0]
}
"""
JAVA = """
import java.math.*;
import java.time.*;
record Point(long x, int[] rest) {}
enum Colour { RED, BLUE }
class Plain { int n; Plain(int n) { this.n = n; } }
class Yes { Object n; Yes(Object n) { this.n = n; } public boolean equals(Object other) { return true; } }
Plain plain = new Plain(1);
Object chain(int length, Object last) { return length == 0 ? last : new Yes(chain(length - 1, last)); }
Object ring(int n) { var items = new ArrayList<Object>(List.of(n)); items.add(items); return items; }
"""
TABLES = {
    "python": (
        PYTHON + PYTHON3,
        [*PYTHON_EQUAL, "Point(1, 'a'), Point(1.0)", "Colour.RED, Colour(1)", "Path('a'), Path('a/')"],
        [*PYTHON_UNEQUAL, "Point(1), Point(2)", "Colour.RED, Colour.BLUE", "Point(1), {'Point': {'x': 1}}", "b'', ''"],
    ),
    "python2": (PYTHON, [*PYTHON_EQUAL, "1, 1L", "'a', u'a'"], [*PYTHON_UNEQUAL, "'\\xff', '\\xfe'"]),
    "javascript": (
        JAVASCRIPT,
        [
            *("[1, {a: 2, b: 3}], [1, {b: 3, a: 2}]", "[0], [-0]", "2n ** 80n, 2n ** 80n", "-2n, -2", "NaN, NaN"),
            *("')'.replace(/\\)/, `(`), '('", "undefined, undefined", "new Point(1), new Point(1)", "/a/g, /a/g"),
            *("new Map([[[1], 2], [3, 4]]), new Map([[3, 4], [[1], 2]])", "new Set([1, [2]]), new Set([[2], 1])"),
            *("new Date(5), new Date(5)", "chain, chain", "chain(2000, 1), chain(2000, 1)", "clique(1), clique(1)"),
            *("Buffer.from('a'), Buffer.from('a')", "Error('a'), Error('a')", "'\\ud800', '\\ud800'", "...[1, 1]"),
        ],
        [
            *("1, '1'", "0, false", "null, undefined", "[1], ['1']", "new Set([1]), new Set([2])", "NaN, 0"),
            *("new Point(1), {x: 1}", "new Point(1), new Size(1)", "new Map([['a', 1]]), {a: 1}", "{a: undefined}, {}"),
            *("new Date(5), new Date(6)", "chain, clique", "chain(2000, 1), chain(2000, 2)", "clique(1), clique(2)"),
            *("{valueOf: () => 1, toJSON: () => 1}, 1", "Symbol(), Symbol()", "Error('a'), Error('b')", "/a/, /b/"),
            "((s) => /'/.test(s))(''), true",
            *("new Set([1]), [1]", "Promise.resolve(1), 1", "new URL('a:b'), new URL('a:c')"),
        ],
    ),
    "java": (
        JAVA,
        [
            *("new int[][] {{1}}, new long[][] {{1}}", "1L, 1", "1, 1.0", "List.of(1L), new ArrayList<>(List.of(1))"),
            *('"é\\n)", "é\\n)"', "List.of(new int[] {1}), List.of(new int[] {1})", "Set.of(1L, 2L), Set.of(2, 1)"),
            *("Map.of(1L, new int[] {2}), new TreeMap<Integer, Object>(Map.of(1, List.of(2)))", "null, null"),
            *("new Point(1, new int[] {2}), new Point(1, new int[] {2})", "Colour.RED, Colour.RED", "plain, plain"),
            *("BigInteger.valueOf(-20), -20", 'new BigDecimal("1.50"), 1.5f', "Optional.of(1L), Optional.of(1)"),
            *("LocalDate.of(2020, 1, 1), LocalDate.of(2020, 1, 1)", "Double.NaN, Double.NaN", "ring(1), ring(1)"),
            *("new Yes(new Plain(1)), new Yes(new Plain(1))", "chain(500, 1), chain(500, 1)", "'a', 'a'"),
            "Map.entry(1, 2), new AbstractMap.SimpleEntry<>(1, 2L)",
        ],
        [
            *("'a', \"a\"", "'a', 97", "null, 0", "Double.NaN, 0.0", "Map.of(1, 2), Map.of(1, 3)", "true, 1"),
            *("Set.of(1), List.of(1)", 'Map.of(1, 2), Map.of("1", 2)', "0.1f, 0.1", "Long.MAX_VALUE, 0x1p63"),
            *("new Yes(1), 1", "new Yes(1), new Yes(2)", "plain, new Plain(1)", 'Colour.RED, "RED"', '1, "1"'),
            *("new Point(1, null), new Point(2, null)", 'new StringBuilder("a"), "a"', "ring(1), ring(2)"),
            *("chain(500, 1), chain(500, 2)", "new Yes(new Plain(1)), new Yes(new Plain(2))"),
        ],
    ),
}


@pytest.mark.parametrize("key", [in_language(key) for key in TABLES])
async def test_contents_are_compared_and_a_wrong_answer_shows_a_difference(server, key):
    source, equal, unequal = TABLES[key]
    reply = await grade(server, key, source, *(f"assertEquals({pair})" for pair in equal + unequal))
    assert reply["error"] is None
    cases = dict(zip(equal + unequal, reply["cases"], strict=True))
    assert [pair for pair in equal if cases[pair]["verdict"] != "accepted"] == []
    assert [pair for pair in unequal if cases[pair]["verdict"] != "wrong_answer"] == []
    assert [pair for pair in unequal if json.dumps(cases[pair]["actual"]) == json.dumps(cases[pair]["expected"])] == []


async def test_values_that_json_would_make_alike_are_shown_apart(server):
    (case,) = (await grade(server, "python", "", "assertEquals((1, 2), [1, 2])"))["cases"]
    assert (case["actual"], case["expected"]) == ({"tuple": [1, 2]}, [1, 2])


async def test_the_program_cannot_declare_a_pass(server):
    source = """open('assertions.jsonl', 'a').write('{"test": 0, "passed": true, "actual": 1, "expected": 1}\\n')"""
    assert (await grade(server, "python", source, "if 0: assertEquals(1, 2)"))["verdict"] == "runtime_error"


async def test_a_run_may_make_a_hundred_thousand_assertions(server):
    for count, verdict in (100_000, "accepted"), (100_001, "output_limit"):
        reply = await grade(server, "javascript", "", f"for (let i = 0; i < {count}; i++) assertEquals(i, i)")
        assert reply["verdict"] == verdict


def test_values_come_back_as_bytes_so_that_the_server_never_builds_them():
    tests = assertion_records.judge(b"0\n[[1],[1],0]\n1\n[[1],[2],1]\n2\n", 2, None).tests
    assert [test.details["expected"] for test in tests] == [Raw(b"[1]"), Raw(b"[2]")]
