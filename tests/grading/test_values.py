"""The pure parts of function grading: types, checking and sending arguments, and comparing values."""

import json
import random
from itertools import permutations, repeat

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from contracts.errors import InputError
from contracts.grading import ValueComparison
from proxy.answers import json_values
from proxy.answers.compare import close
from proxy.grading.function import arguments
from proxy.grading.function.signatures import Type, type_of
from resolvers.python import harness

EXACT, UNORDERED, DEEP = ValueComparison(), ValueComparison(unordered=True), ValueComparison(unordered="deep")
untimed = settings(suppress_health_check=[HealthCheck.too_slow])  # the first text drawn builds a table of Unicode
INTS = st.integers(-(2**31), 2**31 - 1)
LEAVES = {
    "int": INTS,
    "long": st.integers(-(2**63), 2**63 - 1),
    "float": st.floats(allow_nan=False, allow_infinity=False),
    "bool": st.booleans(),
    "string": st.text(),
    "ListNode": st.lists(INTS),
    "TreeNode": st.recursive(st.none(), lambda trees: st.tuples(INTS, trees, trees)).map(lambda tree: levels(tree)),
}
TYPES = st.recursive(
    st.sampled_from(sorted(LEAVES)).map(Type), lambda items: st.builds(Type, st.sampled_from(["array", "map"]), items)
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | LEAVES["float"] | st.text(max_size=2),
    lambda items: st.lists(items, max_size=4) | st.dictionaries(st.text(max_size=2), items, max_size=4),
)


def levels(tree):
    nodes = [tree]
    for node in nodes:
        nodes += node[1:] if node else ()
    return arguments.without_trailing_nulls([node and node[0] for node in nodes])


def values_of(kind):
    if kind.kind == "map":
        return st.dictionaries(st.text(), values_of(kind.item), max_size=2)
    return st.lists(values_of(kind.item), max_size=2) if kind.item else LEAVES[kind.kind]


@untimed
@given(TYPES)
def test_a_type_is_read_back_from_its_name_in_any_case_and_spacing(kind):
    assert type_of(str(kind), "t") == type_of(f" {str(kind).upper().replace(',', ', ')}\n", "t") == kind


@pytest.mark.parametrize(
    "text", ["", "[]", "double", "void[]", "int[", "int[3]", "map<int,int>", "map<string,>", "int" + "[]" * 33]
)
def test_what_is_not_a_type_is_refused(text):
    with pytest.raises(InputError, match="is not a type"):
        type_of(text, "t")


@untimed
@given(TYPES.flatmap(lambda kind: st.tuples(st.just(kind), values_of(kind))))
def test_a_harness_reads_exactly_what_was_sent(typed):
    kind, value = typed
    words = iter("\n".join(arguments.words(arguments.checked(value, kind, "x"))).encode().split(b"\n"))
    assert harness.plain(kind.id, harness.read(kind.id, words)) == value
    assert not list(words)


@untimed
@given(TYPES, JSON)
def test_any_value_is_either_refused_or_made_plain_for_good(kind, value):
    try:
        plain = arguments.checked(value, kind, "x")
    except InputError:
        return
    assert repr(arguments.checked(plain, kind, "x")) == repr(plain)


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("int", True, "`x` must be"),
        ("int", 1.5, "`x` must be"),
        ("int", None, "`x` must be"),
        ("long", 2**63, "64 bits"),
        ("long", 2.0**53, "`x` must be"),
        ("float", 10**400, "`x` must be"),
        ("float", False, "`x` must be"),
        ("bool", 0, "`x` must be"),
        ("int[]", [0, -(2**31) - 1], r"`x\[1\]` does not fit"),
        ("string[][]", [[], ["", 1]], r"`x\[1\]\[1\]` must be"),
        ("ListNode", [1, None], r"`x\[1\]` must be"),
        ("TreeNode", [None, 1], r"`x\[1\]` has no parent"),
        ("TreeNode", [1, None, None, 2], r"`x\[3\]` has no parent"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused_at_its_place(kind, value, cause):
    with pytest.raises(InputError, match=cause):
        arguments.checked(value, type_of(kind, "t"), "x")


@untimed
@given(JSON, st.sampled_from([EXACT, UNORDERED, DEEP, ValueComparison(1e-9, "deep")]))
def test_a_value_equals_itself_however_it_is_written(value, how):
    assert json_values.same(json_values.read(json.dumps(value, sort_keys=True, indent=2).encode()), value, how)


@untimed
@given(st.lists(JSON, max_size=5).flatmap(lambda items: st.tuples(st.just(items), st.permutations(items))))
def test_unordered_forgives_order_but_not_a_missing_item(pair):
    items, shuffled = pair
    assert json_values.same(shuffled, items, UNORDERED)
    assert not json_values.same([*shuffled, "one"], [*items, "two"], UNORDERED)


ROWS = st.lists(st.lists(st.sampled_from([0.0, 0.1, 0.2, 0.3]), min_size=2, max_size=2), min_size=4, max_size=4)


@untimed
@given(ROWS, ROWS)
def test_unordered_rows_within_a_tolerance_match_if_any_order_of_them_does(got, wanted):
    some_order = any(json_values.same(list(order), wanted, ValueComparison(0.15)) for order in permutations(got))
    assert json_values.same(got, wanted, ValueComparison(0.15, unordered=True)) == some_order


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize(("tolerance", "scale"), [(0.3, 1), (0.3, 5), (0.9, 100), (1.5, 100)])
def test_crowded_rows_are_paired_exactly_when_trying_every_order_pairs_them(tolerance, scale, deep):
    def fit(row, other):
        orders = permutations(row) if deep else [row]
        return any(all(map(close, order, other, repeat(tolerance))) for order in orders)

    draw, outcomes = random.Random(1), set()
    for _ in range(300):
        wanted = [[draw.uniform(-0.6, 0.6) * scale for _ in range(2)] for _ in range(5)]
        spread = 1.1 * tolerance
        got = [[x + draw.uniform(-spread, spread) * max(1, abs(x)) for x in row] for row in draw.sample(wanted, 5)]
        outcomes.add(some_order := any(all(map(fit, order, wanted)) for order in permutations(got)))
        assert json_values.same(got, wanted, ValueComparison(tolerance, "deep" if deep else True)) == some_order
    assert outcomes == {False, True}


@pytest.mark.parametrize("unordered", [True, "deep"])
@pytest.mark.parametrize("step", [1.0, 4e-7], ids=["apart", "crowded"])
def test_rows_that_differ_only_at_the_end_are_each_compared_a_few_times(monkeypatch, step, unordered):
    compared = []
    monkeypatch.setattr(json_values, "close", lambda *pair: compared.append(1) or close(*pair))
    draw = random.Random(1)
    wanted = [[0.5, *[0.25] * 18, 0.75 + index * step] for index in range(2000)]
    got = [[row[0] + draw.uniform(-1e-9, 1e-9), *row[1:]] for row in draw.sample(wanted, 2000)]
    assert json_values.same(got, wanted, ValueComparison(1e-6, unordered))
    assert 2000 * 20 <= len(compared) < 3 * 2000 * 20


@pytest.mark.parametrize(
    ("got", "wanted", "how", "equal"),
    [
        ("[1, 1, 2]", [1, 2, 2], UNORDERED, False),
        ("[true, 0]", [0, 1], UNORDERED, False),
        ('{"a": [2, 1]}', {"a": [1, 2]}, UNORDERED, True),
        ('[{"a": [2, 1]}]', [{"a": [1, 2]}], UNORDERED, False),
        ('[{"a": [2, 1]}]', [{"a": [1, 2]}], DEEP, True),
        ('{"a": 1, "b": 1}', {"a": 1}, EXACT, False),
        ("-0.0", 0.0, EXACT, True),
        ("NaN", "NaN", EXACT, False),
        ('[NaN, null, "a", [], 1]', [1.0] * 5, ValueComparison(1e9, "deep"), False),
    ],
)
def test_comparison(got, wanted, how, equal):
    assert json_values.same(json_values.read(got.encode()), wanted, how) is equal
