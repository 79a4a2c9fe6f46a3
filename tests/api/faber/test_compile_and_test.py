"""Faber's compile-and-test pattern: g++ with `cache`, then a parallel step under native_v2."""

import pytest

from tests.support.faber import outcome

SUM = """
#include <iostream>
int main() { int n; long total = 0; std::cin >> n; for (int x; n-- && std::cin >> x;) total += x;
             std::cout << total << "\\n"; }
"""
MOODY = """
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
int main() {
    switch (getchar()) {
    case 'a': puts("42"); return 0;
    case 'w': puts("41"); return 0;
    case 't': for (volatile unsigned n = 0;; n = n + 1);
    case 'm': for (;;) { char *volatile block = (char *)malloc(1 << 24); memset(block, 1, 1 << 24); }
    case 'o': for (;;) puts("42");
    case 'e': puts("42"); return 3;
    case 's': *(volatile int *)0 = 1; return 0;
    case 'b': abort();
    case 'f': fork(); puts("42"); return 0;
    }
}
"""
LIMIT_VERDICTS = {"timed_out": "TLE", "out_of_memory": "MLE", "output_limit": "OLE"}


async def judge(server, source, inputs):
    compile_step = {
        "cmd": "g++",
        "args": ["-O2", "-std=c++17", "-o", "solution", "solution.cpp"],
        "files": {"solution.cpp": source},
        "cache": True,
    }
    runs = [{"cmd": "./solution", "stdin": text, "sandbox_profile": "native_v2"} for text in inputs]
    return await server.execute(compile_step, runs, stop_on_failure=True)


def verdict(compiled, run, answer):
    if compiled["exit_code"]:
        return "CE"
    assert outcome(run) in {*LIMIT_VERDICTS, "exited", "signaled", "policy_violation"}, run
    if outcome(run) in LIMIT_VERDICTS:
        return LIMIT_VERDICTS[outcome(run)]
    if run["exit_code"]:
        return "RE"
    return "AC" if run["stdout"].split() == [answer] else "WA"


async def test_a_second_request_skips_the_compile_and_runs_its_own_cases(server):
    compiled, runs = await judge(server, SUM, ["3\n1 2 3\n", "1\n42\n", "0\n"])
    assert (compiled["exit_code"], "cached" in compiled) == (0, False)
    assert [run["stdout"] for run in runs] == ["6\n", "42\n", "0\n"]

    compiled, runs = await judge(server, SUM, ["2\n5 6\n"])
    assert compiled["cached"] is True
    assert (runs[0]["stdout"], "cached" in runs[0]) == ("11\n", False)


@pytest.mark.parametrize(
    ("mood", "expected", "ending", "exit_code"),
    [
        ("w", "WA", "exited", 0),
        ("t", "TLE", "timed_out", 137),
        ("m", "MLE", "out_of_memory", 137),
        ("o", "OLE", "output_limit", 137),
        ("e", "RE", "exited", 3),
        ("s", "RE", "signaled", 139),
        ("b", "RE", "signaled", 134),
        ("f", "RE", "policy_violation", 159),
    ],
)
async def test_each_case_gets_its_verdict_beside_one_that_is_accepted(server, mood, expected, ending, exit_code):
    compiled, runs = await judge(server, MOODY, [mood, "a"])
    assert [verdict(compiled, run, "42") for run in runs] == [expected, "AC"]
    assert (outcome(runs[0]), runs[0]["exit_code"]) == (ending, exit_code)


async def test_a_compile_error_shows_the_message_and_starts_no_case(server):
    compiled, runs = await judge(server, "int main() { return missing; }", ["", ""])
    assert [verdict(compiled, run, "") for run in runs] == ["CE", "CE"]
    assert "missing" in compiled["stderr"]
    assert [(outcome(run), set(run)) for run in runs] == [("not_started", {"error", "stats"})] * 2
