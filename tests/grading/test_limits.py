"""A problem's own limits."""

import pytest

from contracts.plan import MIB
from tests.grading.client import case, function, post, signature, stdio, verdicts

BURN = "import time\nwhile time.process_time() < 0.4: pass"
HOLD = "held = b'x' * (300 << 20)"
DEEP = (
    "void f(int n) { volatile char room[1024]; room[0] = 1; if (n) f(n - 1); room[1] = 1; }\nint main() { f(99999); }"
)


@pytest.mark.parametrize(
    ("source", "language", "tight", "verdict", "roomy"),
    [
        (BURN, "python", {"cpu_ms": 200}, "time_limit", {"cpu_ms": 30_000}),
        (BURN, "python", {"cpu_ms": 900, "by_language": {"Python3": {"cpu_ms": 200}}}, "time_limit", None),
        (BURN, "python", {"cpu_ms": 200, "by_language": {"c": {"cpu_ms": 900}}}, "time_limit", None),
        ("sleep 0.5", "bash", {"wall_ms": 200}, "time_limit", {"cpu_ms": 100}),
        ("sleep 1.5", "bash", {"cpu_ms": 100}, "time_limit", {"cpu_ms": 100, "by_language": {"bash": {"cpu_ms": 900}}}),
        (HOLD, "python", {}, "memory_limit", {"memory_bytes": 2048 * MIB}),
        (DEEP, "c", {}, "runtime_error", {"stack_bytes": 200 * MIB}),
        ("print(' ' * 2_000_000)", "python", {}, "output_limit", {"output_bytes": 8 * MIB}),
        ("print(' ' * 200)", "python", {"output_bytes": 100}, "output_limit", {}),
    ],
)
async def test_a_case_has_the_problems_limits(server, source, language, tight, verdict, roomy):
    assert verdicts(await stdio(server, source, ("", ""), language=language, limits=tight)) == [verdict]
    if roomy is not None:
        assert verdicts(await stdio(server, source, ("", ""), language=language, limits=roomy)) == ["accepted"]


async def test_every_kind_has_them_and_the_authors_code_is_not_held_to_them(server):
    limits, slow = {"cpu_ms": 250}, f"{BURN}\ndef main(): return 1"
    assert verdicts(await function(server, slow, signature("main", "int"), case(1), limits=limits)) == ["time_limit"]
    asserted = {"learner": {"type": "write_code", "code": slow}, "tests": [{"code": "assertEquals(main(), 1)"}]}
    assert verdicts(await post(server, "grade/assertions", language="python", limits=limits, **asserted)) == [
        "time_limit"
    ]
    files = {"_generate_inputs.py": "def generate_inputs(): return [[]]", "_solution.py": slow}
    for source, correct in ((slow, 0), ("def main(): return 1", 1)):
        reply = await post(server, "grade/resolver", language="python", source=source, files=files, limits=limits)
        assert reply["correct"] == correct
    checker = {"language": "python", "source": BURN}
    assert verdicts(await stdio(server, "", ("", ""), limits=limits, checker=checker)) == ["accepted"]


@pytest.mark.parametrize(
    ("limits", "error"),
    [
        (
            {"cpu_ms": 30_001},
            "`limits.cpu_ms` is 30001, and the most is 30000. To allow it, raise CPU_TIME_LIMIT_SECS.",
        ),
        ({"by_language": {"java": {"memory_bytes": 2**31 + 1}}}, "`limits.by_language.java.memory_bytes`"),
        ({"by_language": {"pyhton": {}}}, "no language has this name"),
        ({"by_language": {"cpp": {}, "C++": {}}}, "cpp is the same language"),
        ({"stack_bytes": 2**30}, "the stack is larger than the memory"),
        ({"memory_bytes": 256}, "limits.memory_bytes"),
        ({"output_bytes": 2}, "no program can pass"),
    ],
)
async def test_faulty_limits_are_refused(server, limits, error):
    assert error in (await stdio(server, "", ("", "yes"), limits=limits, expect=422))["error"]


@pytest.mark.parametrize(
    ("limits", "setting"),
    [
        ({"cpu_ms": 1001}, "CPU_TIME_LIMIT_SECS"),
        ({"memory_bytes": 64 * MIB + 1}, "MEMORY_MAX"),
        ({"output_bytes": 10_001}, "OUTPUT_LIMIT_BYTES"),
    ],
)
async def test_what_the_operator_states_is_the_most(small, limits, setting):
    assert f"raise {setting}." in (await stdio(small, "", ("", ""), limits=limits, expect=422))["error"]
