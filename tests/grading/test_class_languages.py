"""One table of cases, run in every language in which a class can be designed."""

import re

import pytest

from tests.grading.client import as_saved_on_windows, design, life, post, signature, verdicts
from tests.grading.test_function_languages import SOLUTIONS, VALUES, WITH_CLASSES
from tests.support.languages import in_language

pytestmark = pytest.mark.parametrize("key", [in_language(key) for key in WITH_CLASSES])

STACK = {
    "name": "Stack",
    "params": [{"name": "first", "type": "int"}],
    "methods": [
        signature("pushAll", "void", nums="int[]"),
        signature("getItems", "int[]"),
        signature("count", "int", mode="int"),
    ],
}


async def test_the_starter_compiles_and_takes_every_type_there_and_back(server, key):
    """Its last two methods keep their stubs, and are named like keywords."""
    names = {kind: f"echoTo{index}" for index, kind in enumerate(VALUES)}
    stubs = [signature(name, "void") for name in dict.fromkeys(("new", SOLUTIONS[key]["keyword"]))]
    shape = {"name": "Queue", "methods": [*(signature(names[kind], kind, value=kind) for kind in VALUES), *stubs]}
    given = await post(server, "problems/starter", language=key, **{"class": shape})
    source = re.sub(SOLUTIONS[key]["stub"], SOLUTIONS[key]["echo"], given["source"], count=len(VALUES))
    echoes = life({}, *((names[kind], {"value": value}, value) for kind in VALUES for value in VALUES[kind]))
    reply = await design(server, source, shape, echoes, given["skeleton"], language=key)
    assert verdicts(reply) == ["accepted", "runtime_error"], reply
    assert reply["cases"][0]["output"] == echoes["expected"]
    assert reply["cases"][0]["stdout"] + reply["cases"][0]["stderr"] == ""


async def test_each_way_to_go_wrong_costs_only_its_own_case(server, key):
    """count(mode) is right in mode 0, is off by one in 1, crashes in 2, never returns in 3 and exits with 0 in 5.
    getItems returns the object's own array, which later calls change."""
    start = [("getItems", {}, [1]), ("pushAll", {"nums": [2, 3]}, None)]
    cases = [
        life({"first": 1}, *start, ("count", {"mode": mode}, 3), ("getItems", {}, [1, 2, 3]))
        for mode in (0, 1, 2, 3, 5)
    ]
    source = as_saved_on_windows(SOLUTIONS[key]["stack"])
    reply = await design(server, source, STACK, *cases, language=key, limits={"cpu_ms": 1200})
    assert verdicts(reply) == ["accepted", "wrong_answer", "runtime_error", "time_limit", "runtime_error"], reply
    assert reply["cases"][1]["message"] == "Call 3, count(1): Expected 3, got 4"
    private = [cases[at] | {"public": False} for at in (0, 1, 0)]
    reply = await design(server, source, STACK, *private, language=key, batch=True, preview=True)
    assert verdicts(reply) == ["accepted", "wrong_answer", "accepted"], reply
    assert ["stdout" in each for each in reply["cases"]] == [False, True, False]


async def test_a_missing_method_is_named(server, key):
    shape = STACK | {"methods": [*STACK["methods"], signature("absent", "int")]}
    reply = await design(server, SOLUTIONS[key]["stack"], shape, life({"first": 1}, ("absent", {}, 0)), language=key)
    assert reply["verdict"] in ("compile_error", "runtime_error")
    assert reply["cases"][0]["message"].lower() == "the class stack has no method named absent.", reply
