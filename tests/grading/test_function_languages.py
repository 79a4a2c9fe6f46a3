"""One table of cases, run in every language that has a function harness.

solutions/KEY.toml has what a language's tests need:

    stub, echo        replacing the pattern `stub` by `echo` in a starter makes it return its parameter `value`
    echoes            a table of other replacements, for the types that need one
    set_cell          see the test; STUB stands for what it replaces
    set_entry         sets the key "a" of `counts` to 7
    stack             see test_class_languages.py
    keyword           one of the language's reserved words
    missing_function  the verdict of a source that lacks the function
    behave            see the test; it has imports of its own
    add               the sum of two floats; in the other form than the starter's, where there are two
    describe, nothing see the tests
    broken            has an error on its third line, and `line_three` is the pattern that reports that
"""

import re
import tomllib
from pathlib import Path

import pytest

from proxy.grading.harnesses import languages_with
from tests.support.languages import in_language

KEYS = languages_with("function")
WITH_CLASSES = languages_with("function", having="classes")
CANNOT_CHANGE = ("elixir", "haskell", "r")
SHORT = {"cpu_ms": 2000}
SOLUTIONS = {path.stem: tomllib.loads(path.read_text()) for path in Path(__file__).parent.glob("solutions/*.toml")}
each_language = pytest.mark.parametrize("key", [in_language(key) for key in KEYS])

TEXTS = ["", " two  words ", "\"quoted\" 'too'", "back\\slash\\n", "line\nbreak\r\n\ttab\x01", "é→你😀", "12", "null"]
VALUES = {
    "int": [0, -1, 2**31 - 1, -(2**31)],
    "long": [0, 2**53 + 1, 2**63 - 1, -(2**63)],
    "float": [0.1 + 0.2, 5.0, -1.5e-7, 1.7976931348623157e308, 5e-324, 1.2345678901234567e19],
    "bool": [True, False],
    "char": ["a", '"', "\\", "\n", "7", "\x7f"],
    "char[][]": [[], [[]], [["a", " "], ["0"]]],
    "string": TEXTS,
    "string[]": [[], [""], TEXTS],
    "int[][]": [[], [[]], [[7]], [[1, 2], [], [-3]]],
    "bool[][][]": [[], [[[]], []], [[[True], [False, True]]]],
    "map<string,long[]>": [{}, {"": [], "1": [1], "0": [-5, 2**40], '"é"': [0], "__proto__": [2]}],
    "map<string,float>[]": [[], [{}], [{"a": 0.5}, {"b": 2.0, "c": -1e100}]],
    "ListNode": [[], [1], [3, -2, 1]],
    "TreeNode": [[], [0], [1, None, 2, 3], [5, 4, 8, 11, None, 13, 4, 7, 2, None, None, None, 1]],
    "ListNode[]": [[], [[], [1, 2]]],
}


def function(name, returns, /, **params):
    return {"name": name, "returns": returns, "params": [{"name": key, "type": kind} for key, kind in params.items()]}


def case(result, /, **arguments):
    return {"input": arguments, "expected": {"result": result}}


async def starter(server, key, signature):
    return await server.call("POST", "/api/v1/problems/starter", json={"language": key, "function": signature})


async def grade(server, key, source, signature, cases, **fields):
    body = {"language": key, "source": source, "function": signature, "cases": cases, **fields}
    return await server.call("POST", "/api/v1/grade/function", json=body)


def verdicts(reply):
    return [each["verdict"] for each in reply["cases"]]


async def filled(server, key, signature, body):
    given = (await starter(server, key, signature))["source"]
    source, count = re.subn(SOLUTIONS[key]["stub"], lambda stub: body.replace("STUB", stub[0]), given)
    assert count == 1
    return source


async def echo_of(server, key, signature):
    solution = SOLUTIONS[key]
    return await filled(server, key, signature, solution.get("echoes", {}).get(signature["returns"], solution["echo"]))


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("key", [in_language(key) for key in KEYS if key not in WITH_CLASSES])
async def test_a_type_goes_there_and_back(server, key, kind):
    """Where there are classes, one of them takes every type there and back, for one compile."""
    signature = function("echoed", kind, value=kind)
    values = VALUES[kind]
    cases = [*(case(value, value=value) for value in values), case(values[0], value=values[-1])]
    reply = await grade(server, key, await echo_of(server, key, signature), signature, cases)
    assert verdicts(reply) == ["accepted"] * len(values) + ["wrong_answer"], reply
    assert [each["output"]["result"] for each in reply["cases"][:-1]] == values
    assert {each["stdout"] + each["stderr"] for each in reply["cases"]} == {""}


@each_language
async def test_a_nul_goes_there_and_back_or_is_refused(server, key):
    signature = function("echoed", "string", value="string")
    source = await echo_of(server, key, signature)
    assert verdicts(await grade(server, key, source, signature, [case("\\u0000", value="\\u0000")])) == ["accepted"]
    if key not in ("c", "r"):
        assert verdicts(await grade(server, key, source, signature, [case("a\0b", value="a\0b")])) == ["accepted"]
        return
    for faulty, place in [(case("a", value="a\0"), "input.value"), (case("\\\0", value="a"), "expected.result")]:
        body = {"language": key, "source": source, "function": signature, "cases": [faulty]}
        refusal = await server.call("POST", "/api/v1/grade/function", 422, json=body)
        assert f"`cases[0].{place}` has a NUL" in refusal["error"]


@pytest.mark.all
async def test_keys_that_swift_takes_for_one_are_refused(server):
    signature, value = function("echoed", "map<string,int>[]", value="map<string,int>[]"), [{"\xe9": 1, "e\u0301": 2}]
    body = {"language": "swift", "source": "", "function": signature, "cases": [case(value, value=value)]}
    assert "Unicode form" in (await server.call("POST", "/api/v1/grade/function", 422, json=body))["error"]
    assert verdicts(await grade(server, "python", "echoed = list", signature, body["cases"])) == ["accepted"]


@each_language
async def test_a_large_text_has_one_verdict_in_every_language(server, key):
    signature, text = function("echoed", "string", value="string"), "😀" * 1_500_000
    cases = [case(text, value=text) | {"public": False}]
    assert verdicts(await grade(server, key, await echo_of(server, key, signature), signature, cases)) == ["accepted"]


@each_language
async def test_parameters_may_be_named_like_keywords_and_harness_variables(server, key):
    names = [SOLUTIONS[key]["keyword"], "result", "words", "args", "input", "main", "Solution", "value"]
    signature = function("echoed", "int", **dict.fromkeys(names, "int"))
    arguments = {name: index for index, name in enumerate(names)}
    reply = await grade(server, key, await echo_of(server, key, signature), signature, [case(7, **arguments)])
    assert verdicts(reply) == ["accepted"], reply


@pytest.mark.parametrize("returns", ["int[][]", "TreeNode"])
@each_language
async def test_the_starter_compiles_as_it_is_and_fails_cleanly(server, key, returns):
    signature = function("solve", returns, **{f"p{index}": kind for index, kind in enumerate(VALUES)})
    given = await starter(server, key, signature)
    expected = {"result": VALUES[returns][-1]}
    reply = await grade(server, key, given["source"], signature, [given["skeleton"] | {"expected": expected}])
    assert verdicts(reply) in (["runtime_error"], ["wrong_answer"]), reply


@each_language
async def test_each_way_to_go_wrong_costs_only_its_own_case(server, key):
    """behave(mode, nums) returns the sum of nums, but in mode 1 is off by one, in 2 crashes, in 3 never returns,
    in 4 first prints a line that looks like a result and a note on stderr, and in 5 exits with status 0."""
    source = "\ufeff" + SOLUTIONS[key]["behave"].replace("    ", "\t").replace("\n", "\r\n").rstrip()
    cases = [case(6, mode=mode, nums=[1, 2, 3]) for mode in (0, 1, 2, 3, 4, 5, 0)]
    reply = await grade(server, key, source, function("behave", "int", mode="int", nums="int[]"), cases, limits=SHORT)
    assert verdicts(reply) == [
        *("accepted", "wrong_answer", "runtime_error", "time_limit", "accepted", "runtime_error", "accepted")
    ], reply
    assert (reply["verdict"], reply["score"], reply["compile_output"]) == ("wrong_answer", 3 / 7, None)
    assert reply["cases"][1]["output"] == {"result": 7}
    assert (reply["cases"][4]["stdout"], reply["cases"][4]["stderr"]) == ('{"result": 0}\n', "note\n")


@each_language
async def test_private_cases_share_a_process_and_get_the_verdicts_that_they_get_alone(server, key):
    """A case that ran alone has its own stdout."""
    source = "\ufeff" + SOLUTIONS[key]["behave"].replace("    ", "\t").replace("\n", "\r\n").rstrip()
    signature = function("behave", "int", mode="int", nums="int[]")
    modes = {"clean": (0, 1, 0, 4), "exits": (5, 0)}
    cases = [
        case(at + 1, mode=mode, nums=[at, 1]) | {"public": False, "group": name}
        for name in modes
        for at, mode in enumerate(modes[name])
    ]
    groups = [{"name": name, "points": 1, "score": "sum"} for name in modes]
    reply = await grade(server, key, source, signature, cases, groups=groups, batch=True, preview=True)
    assert verdicts(reply) == ["accepted", "wrong_answer", "accepted", "accepted", "runtime_error", "accepted"], reply
    assert ["stdout" in each for each in reply["cases"][:5]] == [False, True, False, False, True]


@each_language
async def test_floats_are_compared_exactly_but_a_whole_one_equals_its_integer(server, key):
    cases = [case(0.3, a=0.1, b=0.2), case(0.1 + 0.2, a=0.1, b=0.2), case(5, a=2, b=3.0), case(0, a=1e308, b=1e308)]
    reply = await grade(server, key, SOLUTIONS[key]["add"], function("add", "float", a="float", b="float"), cases)
    assert verdicts(reply)[:3] == ["wrong_answer", "accepted", "accepted"], reply
    assert verdicts(reply)[3] in ("wrong_answer", "runtime_error")  # Erlang's floats have no infinity


@each_language
async def test_arguments_arrive_as_the_languages_own_values(server, key):
    """A round trip would hide a harness that is wrong in the same way in both directions."""
    signature = function("describe", "string", text="string", head="ListNode", root="TreeNode", ages="map<string,int>")
    cases = [case("ü😀→2 3 40", text="ü😀", head=[1, 2], root=[1, None, 2, 3], ages={"a": 1, "é": 40})]
    reply = await grade(server, key, SOLUTIONS[key]["describe"], signature, cases)
    assert verdicts(reply) == ["accepted"], reply


@each_language
async def test_a_void_function_with_no_parameters_is_called(server, key):
    reply = await grade(server, key, SOLUTIONS[key]["nothing"], function("nothing", "void"), [{"expected": {}}])
    assert [(each["verdict"], each.get("output"), each.get("stdout")) for each in reply["cases"]] == [
        ("accepted", {}, "called\n")
    ], reply


@each_language
async def test_a_missing_function_is_named(server, key):
    reply = await grade(server, key, SOLUTIONS[key]["nothing"], function("absent", "int"), [case(0)])
    assert verdicts(reply) == [SOLUTIONS[key]["missing_function"]], reply
    assert "absent" in (reply["compile_output"] or "") + reply["cases"][0].get("stderr", "")


@each_language
async def test_an_error_has_the_students_own_line_number(server, key):
    signature = function("broken", "int", value="int")
    reply = await grade(server, key, SOLUTIONS[key]["broken"], signature, [case(1, value=1)])
    assert reply["verdict"] in ("compile_error", "runtime_error"), reply
    assert re.search(
        SOLUTIONS[key]["line_three"], (reply["compile_output"] or "") + reply["cases"][0].get("stderr", "")
    )


@pytest.mark.parametrize("key", [in_language(key) for key in KEYS if key not in CANNOT_CHANGE])
async def test_an_argument_is_judged_as_the_function_leaves_it(server, key):
    """Mode 0 sets the second row's first cell, 1 does nothing, 2 runs the starter's stub, and 3 never returns."""
    signature = function("paint", "void", mode="int", grid="char[][]", mark="char") | {"mutates": "grid"}
    source = await filled(server, key, signature, SOLUTIONS[key]["set_cell"])
    cases = [case([["a"], ["#", "c"]], mode=mode, grid=[["a"], ["b", "c"]], mark="#") for mode in range(4)]
    reply = await grade(server, key, source, signature, cases, limits={"cpu_ms": 1200})
    assert verdicts(reply) == ["accepted", "wrong_answer", "runtime_error", "time_limit"], reply
    assert "`grid` is as it was" in reply["cases"][1]["message"]


@pytest.mark.parametrize("key", [in_language(key) for key in KEYS if key not in CANNOT_CHANGE])
async def test_a_map_can_be_changed_in_place(server, key):
    signature = function("tally", "void", counts="map<string,int>") | {"mutates": "counts"}
    source = await filled(server, key, signature, SOLUTIONS[key]["set_entry"])
    reply = await grade(server, key, source, signature, [case({"a": 7}, counts={"a": 1})])
    assert verdicts(reply) == ["accepted"], reply


@pytest.mark.parametrize("key", CANNOT_CHANGE)
async def test_a_language_whose_values_cannot_change_says_so(server, key):
    body = {"language": key, "function": function("f", "void", x="int[]") | {"mutates": "x"}}
    assert f"{key} cannot change" in (await server.call("POST", "/api/v1/problems/starter", 422, json=body))["error"]
