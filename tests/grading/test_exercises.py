"""Functions that work in place, classes and checkers: what does not depend on the language."""

import pytest

from tests.grading.client import case, codes, design, function, life, post, signature, verdicts
from tests.support.languages import in_language

ROTATE = signature("rotate", "void", nums="int[]") | {"mutates": "nums"}
BOX = {"name": "Box", "methods": [signature("put", "void", x="float"), signature("all", "float[]")]}
BOXED = """class Box:
    def __init__(self): self.xs = []
    def put(self, x): self.xs.append(x)
    def all(self): return """
DIVISOR = signature("divisor", "int", n="int")
DIVIDES = {
    "language": "python",
    "source": "import json, sys\ngiven, got, expected = (json.load(open(path)) for path in sys.argv[1:])\n"
    "if given['n'] % got['result']: sys.exit(f'Try {expected}')",
}


async def test_a_function_that_changes_nothing_or_only_its_own_name_fails(server):
    for body in ("pass", "nums = nums[::-1]; return nums"):
        assert verdicts(await function(server, f"def rotate(nums): {body}", ROTATE, case([2, 1], nums=[1, 2]))) == [
            "wrong_answer"
        ]
    reply = await function(server, "def rotate(nums): pass", signature("rotate", "void"), {"expected": {}})
    assert codes(reply["warnings"]) == [("checks_nothing", None)]


async def test_a_list_of_nodes_is_changed_in_place(server):
    shape = signature("cut", "void", head="ListNode") | {"mutates": "head"}
    assert verdicts(await function(server, "def cut(head): head.next = None", shape, case([1], head=[1, 2]))) == [
        "accepted"
    ]


async def test_an_array_of_characters_ends_like_a_string_in_c(server):
    shape = signature("mark", "void", s="char[]") | {"mutates": "s"}
    cases = [case([*"a" * size, "b"], s=[*"a" * size, "a"]) for size in (23, 39)]
    reply = await function(server, "void mark(char* s, int n) { s[strlen(s) - 1] = 'b'; }", shape, *cases, language="c")
    assert verdicts(reply) == ["accepted"] * 2


async def test_an_array_may_get_another_length_only_where_the_language_can_do_that(server):
    shorter = case([1], nums=[1, 2])
    assert verdicts(await function(server, "def rotate(nums): nums.pop()", ROTATE, shorter)) == ["accepted"]
    refusal = await function(server, "", ROTATE, shorter, language="java", expect=422)
    assert "`cases[0]` changes the length" in refusal["error"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"function": ROTATE | {"mutates": "other"}}, "must name a parameter"),
        ({"function": ROTATE | {"returns": "int"}}, '"returns": "void"'),
        ({"function": signature("f", "void", nums="string") | {"mutates": "nums"}}, "char[]"),
        ({"function": ROTATE, "cases": [{"input": {"nums": []}, "expected": {}}]}, "lacks the key 'result'"),
        ({"function": ROTATE, "cases": [{"input": {"nums": []}}]}, "there is no `checker`"),
        *(({"function": signature("f", "char"), "cases": [case(text)]}, "one ASCII") for text in ("", "ab", "é", 97)),
        ({}, "either `function` or `class`"),
        ({"function": ROTATE, "class": BOX}, "either `function` or `class`"),
        ({"class": BOX, "language": "c"}, "cpp, csharp, go"),
        ({"class": BOX | {"name": "box"}}, "capital"),
        ({"class": BOX | {"name": "ListNode"}}, "reserved"),
        ({"class": BOX | {"name": "A{"}}, "`class.name`"),
        ({"class": BOX | {"methods": [signature("a(", "int")]}}, "`class.methods[0].name`"),
        ({"class": BOX | {"methods": [signature("a", "int"), signature("A", "int")]}}, "`class.methods[1].name`"),
        ({"class": BOX | {"methods": [ROTATE]}}, "`class.methods[0].mutates`"),
        ({"class": BOX | {"method": []}}, "Did you mean `methods`?"),
        ({"class": BOX, "cases": [life({})]}, "calls` is empty"),
        ({"class": BOX, "cases": [life({"x": 1}, ("all", {}, []))]}, "`cases[0].input.new` has the unknown key"),
        ({"class": BOX, "cases": [life({}, ("al", {}, []))]}, "`cases[0].input.calls[0].method`"),
        ({"class": BOX, "cases": [life({}, ("put", {"x": "1"}, None))]}, "`cases[0].input.calls[0].args.x`"),
        ({"class": BOX, "cases": [life({}, ("put", {"x": 1}, 1))]}, "`cases[0].expected.result[0]` must be null"),
        ({"class": BOX, "cases": [life({}, ("all", {}, [])) | {"expected": {"result": []}}]}, "for each call"),
        ({"class": BOX, "cases": [{"input": {"calls": [["all"]]}, "expected": {}}]}, "`method` and `args`"),
        ({"function": DIVISOR, "checker": DIVIDES, "compare": {"unordered": True}}, "not both"),
        ({"function": DIVISOR, "checker": DIVIDES | {"convention": "kattis", "passes": 2}}, "`checker.passes`"),
    ],
)
async def test_a_mistake_in_the_problem_is_named(server, fields, named):
    body = {"language": "python", "source": "", "cases": [case(1)]} | fields
    assert named in (await post(server, "grade/function", 422, **body))["error"]


async def test_each_call_is_compared_by_itself_and_calls_keep_their_order(server):
    calls = [("all", {}, []), ("put", {"x": 0.1 + 0.2}, None), ("put", {"x": 2}, None), ("all", {}, [2, 0.3])]
    swapped = [("all", {}, [2, 0.3]), *calls[1:3], ("all", {}, [])]
    compare = {"unordered": True, "tolerance": 1e-9}
    reply = await design(server, BOXED + "self.xs", BOX, life({}, *calls), life({}, *swapped), compare=compare)
    assert (verdicts(reply), reply["warnings"]) == (["accepted", "wrong_answer"], [])
    reply = await design(server, BOXED + "set(self.xs) or []", BOX, life({}, *calls), life({}, *swapped))
    first, second = (each["message"] for each in reply["cases"])
    assert first == "Call 4, all(): The method must return float[], but gave a value of the wrong type: set."
    assert second.startswith("Call 1, all(): Expected an array of length 2")


PILE = {"name": "Pile", "methods": [signature("push", "void", x="int"), signature("toString", "string")]}
PILES = {
    "java": """public class Main {
    static class Pile { String all = ""; void push(int x) { all += x; } public String toString() { return all; } }
    public static void main(String[] args) {}
}""",
    "csharp": """class Pile {
    Stack<int> all = new();
    public void push(int x) => all.Push(x);
    public string toString() => all.Peek().ToString();
}""",
}


@pytest.mark.parametrize("key", [in_language(key) for key in PILES])
async def test_a_class_may_be_inside_another_and_have_the_problems_own_names(server, key):
    calls = life({}, ("push", {"x": 1}, None), ("toString", {}, "1"))
    assert verdicts(await design(server, PILES[key], PILE, calls, language=key)) == ["accepted"]


@pytest.mark.parametrize("key", [in_language("php")])
async def test_a_class_cannot_have_a_name_that_the_language_has(server, key):
    refusal = await post(server, "problems/starter", 422, language=key, **{"class": PILE | {"name": "DateTime"}})
    assert "DateTime is reserved" in refusal["error"]


@pytest.mark.parametrize("key", [in_language("kotlin")])
async def test_a_starter_overrides_what_every_object_has(server, key):
    given = await post(server, "problems/starter", language=key, **{"class": PILE})
    assert verdicts(await design(server, given["source"], PILE, given["skeleton"], language=key)) == ["runtime_error"]


async def test_a_hundred_thousand_calls_are_judged(server):
    calls = [*(("put", {"x": n}, None) for n in range(100_000)), ("all", {}, [99_999])]
    assert verdicts(await design(server, BOXED + "self.xs[-1:]", BOX, life({}, *calls) | {"public": False})) == [
        "accepted"
    ]


async def test_verify_finds_a_class_whose_methods_could_be_constants(server):
    empty, full = life({}, ("all", {}, [])), life({}, ("put", {"x": 1}, None), ("all", {}, [1]))
    for second, findings in ((full, []), (life({}, *[("all", {}, [])] * 2), [("constant_answer_passes", None)])):
        reply = await design(server, BOXED + "self.xs", BOX, empty, second | {"public": False}, path="problems/verify")
        assert codes(reply["findings"]) == findings


async def test_a_checker_decides_and_gets_only_values_of_the_right_type(server):
    source = "def divisor(n): return {6: 3, 8: 3, 10: '5', 12: None, 14: 0}[n]"
    cases = [{"input": {"n": 6}}, *(case(2, n=n) for n in (8, 10, 12, 14))]
    reply = await function(server, source, DIVISOR, *cases, checker=DIVIDES)
    assert verdicts(reply) == ["accepted", *["wrong_answer"] * 3, "judge_error"]
    assert (reply["cases"][1]["message"], reply["score"]) == ("Try {'result': 2}\n", None)
    assert "must return int" in reply["cases"][2]["message"]
    assert "given[" not in str(reply)
