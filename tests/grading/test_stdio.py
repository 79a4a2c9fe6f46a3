"""POST /grade/stdio, and through it what the routes share: verdicts, the score and private cases."""

import json

import pytest

from tests.grading.client import PRIVATE_FIELDS, as_saved_on_windows, compiles_in, stdio, verdicts

AC, WA = "accepted", "wrong_answer"
ECHO = "print(input())"
SAY = "import sys\nsys.stdout.buffer.write(bytes.fromhex(input()))"
ADD_IN_C = (
    '#include <stdio.h>\nint main() {\n    int a, b;\n    scanf("%d %d", &a, &b);\n    printf("%d é\\n", a + b);\n}\n'
)
MISBEHAVE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main() {
    int mode = getchar();
    puts(mode == 'w' ? "wrong" : "right");
    fflush(stdout);
    while (mode == 't');
    while (mode == 'm') memset(malloc(1 << 20), 1, 1 << 20);
    while (mode == 'o') puts("more");
    if (mode == 'f') fork();
    if (mode == 's') *(volatile int *)0 = 1;
    return mode == 'e' ? 3 : 0;
}
"""


@pytest.mark.parametrize(
    ("compare", "rows"),
    [
        (None, [("a b \t\nc\n\n\n", "a b\nc", AC), ("a  b\n", "a b\n", WA), (" a\n", "a\n", WA), ("", "\n", AC)]),
        ({"mode": "lines"}, [("a\r\n", "a\n", AC), ("a\n\nb\n", "a\nb\n", WA), ("A\n", "a\n", WA)]),
        ({"mode": "exact"}, [("a\n", "a\n", AC), ("a", "a\n", WA), ("a \n", "a\n", WA), ("a\n", "\ufeffa\r\n", AC)]),
        ({"mode": "tokens"}, [(" 1\n\n2 ", "1 2", AC), ("1 2 3", "1 2", WA), ("1.0", "1", WA), ("12", "1 2", WA)]),
        (
            {"mode": "tokens", "tolerance": 1e-6},
            [
                *[("x 0.3333333", "x 0.333333333", AC), ("1e9", "1000000100", AC), ("0.33", "0.333", WA)],
                *[("nan", "1", WA), ("1e999", "1", WA), ("y 1", "x 1", WA), ("1_0", "10", WA)],
            ],
        ),
        (
            {"mode": "spaced_tokens", "ignore_case": True, "absolute_tolerance": 0.5},
            [("YES 1.4\n", "yes 1\n", AC), ("yes  1\n", "yes 1\n", WA), ("yes 101\n", "yes 100\n", WA)],
        ),
    ],
)
async def test_each_mode_of_comparison(server, compare, rows):
    cases = [(printed.encode().hex() + "\n", expected) for printed, expected, _ in rows]
    assert verdicts(await stdio(server, SAY, *cases, compare=compare)) == [verdict for *_, verdict in rows]


async def test_each_outcome_has_its_verdict_and_costs_only_its_own_case(small):
    table = {
        "a": AC,
        "t": "time_limit",
        "w": WA,
        "m": "memory_limit",
        "o": "output_limit",
        "f": "restricted_function",
        "s": "runtime_error",
        "e": "runtime_error",
        "z": AC,
    }
    cases = [(mode, "right") for mode in table]
    reply = await stdio(small, MISBEHAVE, *cases, language="c", sandbox_profile="native_v2")
    assert verdicts(reply) == list(table.values())
    assert (reply["verdict"], reply["score"], reply["compile_output"]) == ("time_limit", 2 / 9, None)
    by_mode = dict(zip(table, reply["cases"], strict=True))
    assert (by_mode["s"]["exit_code"], by_mode["e"]["exit_code"]) == (139, 3)
    assert by_mode["t"]["cpu_ms"] >= 1000
    assert by_mode["m"]["memory_bytes"] > 32 * 2**20 > by_mode["a"]["memory_bytes"] > 0


async def test_processes_may_be_started_unless_the_profile_forbids_it(server):
    assert verdicts(await stdio(server, MISBEHAVE, ("f", "right"), language="c")) == [AC]


@pytest.mark.parametrize("stop", [False, True])
async def test_a_compile_error_is_every_cases_verdict(server, stop):
    reply = await stdio(server, "int main() {\n  oops;\n}", ("", ""), ("", ""), language="c", stop_on_failure=stop)
    assert (reply["verdict"], reply["score"], verdicts(reply)) == ("compile_error", 0, ["compile_error"] * 2)
    assert "main.c:2:3" in reply["compile_output"]


async def test_stop_on_failure_skips_all_that_follows_the_first_failure(server):
    reply = await stdio(server, ECHO, ("1", "1"), ("2", "x"), *[("3", "3")] * 3, stop_on_failure=True)
    assert (verdicts(reply), reply["verdict"], reply["score"]) == ([AC, WA, *["skipped"] * 3], WA, 0.2)


async def test_the_score_counts_private_cases_alone_if_there_are_any(server):
    private = [{"stdin": "1", "expected": expected, "public": False} for expected in "1112"]
    reply = await stdio(server, ECHO, ("1", "2"), ("1", "2"), *private)
    assert (reply["verdict"], reply["score"]) == (WA, 0.75)


async def test_a_private_case_shows_nothing_but_in_a_preview(server):
    source = "import sys\ntext = input()\nprint(text)\nsys.exit(text if 'crash' in text else 0)"
    cases = [{"stdin": text, "expected": "secret answer", "public": False} for text in ("secret", "secret crash")]
    reply = await stdio(server, source, *cases)
    assert verdicts(reply) == [WA, "runtime_error"]
    assert [set(case) for case in reply["cases"]] == [PRIVATE_FIELDS] * 2
    assert "secret" not in json.dumps(reply)
    seen = (await stdio(server, source, *cases, preview=True))["cases"][1]
    assert seen == seen | cases[1] | {"stdout": "secret crash\n", "stderr": "secret crash\n", "exit_code": 1}


async def test_a_private_cases_figures_do_not_spell_out_its_input(server):
    source = "x = b'x' * (int(input()) << 20)"
    for sizes in [(35, 40), (50, 37)]:
        cases = [{"stdin": str(size), "expected": "", "public": False} for size in sizes]
        reply = await stdio(server, source, *cases)
        assert reply["cases"] == [{"verdict": AC, "public": False, "cpu_ms": None, "memory_bytes": None}] * 2
        assert reply["max_memory_bytes"] == 64 * 2**20
        assert reply["max_cpu_ms"] in (125, 250, 500, 1000, 2000, 4000)
    preview = await stdio(server, source, *cases, preview=True)
    assert 50 * 2**20 < preview["max_memory_bytes"] == preview["cases"][0]["memory_bytes"] < 60 * 2**20


async def test_a_judge_error_in_any_case_is_the_verdict_and_leaves_no_score(server):
    checker = {"language": "bash", "source": 'exit $(<"$3")'}
    private = {"stdin": "1", "expected": "0", "public": False}
    reply = await stdio(server, ECHO, ("1", "1"), ("1", "3"), private, checker=checker)
    assert (verdicts(reply), reply["verdict"], reply["score"]) == ([WA, "judge_error", AC], "judge_error", None)


async def test_a_case_sees_nothing_that_another_left(server):
    source = '#include <stdio.h>\nint main() { printf("%d", !!fopen("left", "wx") + !!fopen("/tmp/left", "wx")); }'
    assert verdicts(await stdio(server, source, *[("", "2")] * 5, language="c")) == [AC] * 5


async def test_one_compile_serves_every_case_and_the_next_request(server):
    async def compiles_for(*cases):
        return await compiles_in(server, stdio(server, ADD_IN_C + "// cached", *cases, language=50))

    assert await compiles_for(*[("1 2", "3 é")] * 6) == 1
    assert await compiles_for(("2 2", "4 é")) == 0


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("c", ADD_IN_C),
        (" Python3 ", "if 1:\n    print(sum(map(int, input().split())), 'é')\n"),
        ("71", "print(3, 'é')"),
    ],
)
async def test_text_as_people_save_it_grades_like_clean_text(server, language, source):
    cases = [("\ufeff1\t2\r\n", "\ufeff3 é\r\n\r\n"), ("1 2", "3 é")]
    assert verdicts(await stdio(server, as_saved_on_windows(source), *cases, language=language)) == [AC, AC]


async def test_a_case_is_judged_on_all_its_output_but_shows_only_its_share(small):
    reply = await stdio(small, "print('x' * 6000)", ("", "x" * 6000), ("", "x" * 5000))
    assert verdicts(reply) == [AC, WA]
    assert [(case["stdout"], case["truncated"]) for case in reply["cases"]] == [("x" * 5000, True)] * 2


@pytest.mark.all
async def test_a_thousand_cases_keep_their_order(server):
    cases = [(f"{number} 1", f"{number + (number % 7 > 0)} é") for number in range(1000)]
    reply = await stdio(server, ADD_IN_C, *cases, language="c")
    assert verdicts(reply) == [AC if number % 7 else WA for number in range(1000)]


async def test_a_checker_gets_input_output_and_answer_and_its_exit_code_decides(server):
    source = """import os, sys, beside
given, output, answer = (open(path).read() for path in sys.argv[1:])
print(repr(given), repr(output), repr(answer), os.path.exists("planted"), file=sys.stderr)
os.kill(os.getpid(), 9) if answer == "kill" else sys.exit(beside.number(answer))"""
    checker = {"language": "python", "source": source, "files": {"beside.py": "number = int"}}
    cases = [("in", answer) for answer in ("0", "1", "2", "3", "kill")]
    reply = await stdio(server, "open('planted', 'w')\nprint(1 / len(input()))", *cases, ("\n", "0"), checker=checker)
    assert verdicts(reply) == [AC, WA, WA, "judge_error", "judge_error", "runtime_error"]
    assert reply["cases"][0]["message"] == "'in\\n' '0.5\\n' '0' False\n"
    assert reply["cases"][3]["message"] == "The checker failed (exited, exit code 3)"


async def test_a_checker_needs_no_answer_and_is_not_bound_by_the_students_profile(server):
    checker = {
        "language": "c",
        "source": '#include <stdlib.h>\nint main() { return !!system("grep right output.txt"); }',
    }
    cases = [{"stdin": "a"}, {"stdin": "w", "public": False}]
    reply = await stdio(server, MISBEHAVE, *cases, language="c", checker=checker, sandbox_profile="native_v2")
    assert verdicts(reply) == [AC, WA]
    assert set(reply["cases"][1]) == PRIVATE_FIELDS


@pytest.mark.parametrize("preview", [False, True])
async def test_a_checker_that_does_not_compile_is_a_judge_error_and_only_its_author_sees_its_source(server, preview):
    reply = await stdio(server, ECHO, ("1", "1"), checker={"language": "c", "source": "secret"}, preview=preview)
    assert (reply["verdict"], reply["compile_output"]) == ("judge_error", None)
    assert reply["cases"][0]["message"].startswith("The checker does not compile")
    assert ("secret" in json.dumps(reply)) == preview


CHECKER = {"language": "python", "source": "pass"}


@pytest.mark.parametrize(
    ("cases", "fields", "cause"),
    [
        ([], {}, "cases"),
        ([("", "")] * 1001, {}, "1000"),
        ([("", ""), {"stdin": ""}], {}, "cases[1].expected"),
        ([("", "")], {"language": "klingon"}, "cpp"),
        ([("", "")], {"language": 10**30}, "language"),
        ([("", "")], {"compare": {"mode": "fuzzy"}}, "compare.mode"),
        ([("", "")], {"compare": {"tolerence": 1}}, "tolerence"),
        ([("", "")], {"compare": {"tolerance": 0.1}}, "tokens"),
        ([("", "")], {"compare": {"mode": "exact", "relative_tolerance": 0}}, "relative_tolerance` needs"),
        ([("", "")], {"compare": {"mode": "tokens", "tolerance": 0, "absolute_tolerance": 1}}, "not both"),
        ([("", "")], {"compare": {"mode": "tokens", "tolerance": -1}}, "compare.tolerance"),
        ([("", "")], {"compare": {}, "checker": CHECKER}, "not both"),
        ([("", "")], {"checker": CHECKER | {"source": " \n"}}, "checker.source"),
        ([("", "")], {"checker": CHECKER | {"language": "text"}}, "checker.language"),
        ([("", "")], {"checker": CHECKER | {"language": "x"}}, "checker.language"),
        ([("", "")], {"checker": CHECKER | {"files": {"../x": ""}}}, "checker.files"),
        ([("", "")], {"checker": CHECKER | {"files": {"answer.txt": ""}}}, "answer.txt"),
        ([("", "")], {"sandbox_profile": "none"}, "sandbox_profile"),
    ],
)
async def test_a_faulty_request_is_refused_with_its_cause(server, cases, fields, cause):
    refusal = await stdio(server, ECHO, *cases, expect=422, **fields)
    assert refusal["code"] == "invalid_request"
    assert cause in refusal["error"]
