"""A field that a grading route does not know is refused, wherever it is."""

import copy

import pytest

from tests.grading.client import case, post, signature, stdio

FUNCTION = {"function": signature("f", "int", x="int")}
SOLVED = FUNCTION | {"source": "", "cases": [case(1, x=1)], "compare": {}}
BLOCKS = {"type": "parsons", "blocks": [{"text": "pass"}]}
BODIES = {
    "grade/stdio": {"source": "", "cases": [{"stdin": ""}], "checker": {"language": "python", "source": "pass"}},
    "grade/function": SOLVED,
    "problems/verify": SOLVED,
    "problems/starter": FUNCTION,
    "grade/resolver": {"source": ""},
    "grade/assertions": {"learner": BLOCKS, "tests": [{"code": "assertEquals(1, 1)"}]},
}


def objects_in(value, place=""):
    """Each with its place, bar a case's own data."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from objects_in(item, f"{place[:-1]}[{index}].")
    elif isinstance(value, dict):
        yield place, value
        for key in value.keys() - {"input", "expected"}:
            yield from objects_in(value[key], f"{place}{key}.")


@pytest.mark.parametrize("path", BODIES)
async def test_at_every_depth(server, path):
    body = copy.deepcopy(BODIES[path]) | {"language": "python"}
    for place, part in list(objects_in(body)):
        part["zzz"] = None
        assert (await post(server, path, 422, **body))["error"].startswith(f"`{place}zzz` is not a field. The fields")
        del part["zzz"]


@pytest.mark.parametrize(
    ("in_case", "at_top", "advice"),
    [
        ({"hidden": True}, {}, "Did you mean `public`?"),
        ({"input": "1"}, {}, "Did you mean `stdin`?"),
        ({"Expected": "1"}, {}, "Did you mean `expected`?"),
        ({"expectedOutput": "1"}, {}, "Did you mean `expected`?"),
        ({}, {"stopOnFailure": True}, "Did you mean `stop_on_failure`?"),
        ({}, {"compare": {"tolerence": 1}}, "Did you mean `tolerance`?"),
        ({}, {"time_limit": 0.5}, "Limits go in `limits`"),
        ({}, {"limits": {"by_language": {"c": {"time_limit": 1}}}}, "Did you mean `cpu_ms`?"),
        ({}, {"x` - at `$.y": 1}, "is not a field"),
    ],
)
async def test_the_refusal_says_what_was_probably_meant(server, in_case, at_top, advice):
    assert advice in (await stdio(server, "", {"expected": ""} | in_case, expect=422, **at_top))["error"]


async def test_judge0s_and_fabers_routes_go_on_ignoring_them(server):
    (ran,) = await server.execute({"cmd": "true", "time_limit": 1}, hidden=True)
    body = {"language_id": 46, "source_code": "true", "time_limit": 1}
    submission = await server.call("POST", "/submissions?wait=true", 201, json=body)
    assert (ran["exit_code"], submission["status"]["id"]) == (0, 3)
