"""A package of each format, stored, verified and submitted to."""

import pytest

from tests.packages.building import DOUBLE, NEW, Link, cases, kattis, polygon, zipped
from tests.problems.client import Problem, stored

OFF_AT_3 = "n = int(input()); print(2 * n + (n == 3))"
VALIDATOR = """
import sys
answer, output = int(open(sys.argv[2]).read()), int(input())
if output == answer + 1 and sys.argv[4:] == ["near"]:
    print(0.5, file=open(sys.argv[3] + "score_multiplier.txt", "w"))
elif output != answer:
    sys.exit(43)
sys.exit(42)
"""


async def verified(problem):
    reply = await problem.as_author("POST", "/verify")
    assert reply["ok"], reply
    return {each["name"].rpartition("/")[2]: (each["verdict"], each["points"]) for each in reply["solutions"]}


async def test_a_plain_folder(server):
    problem = await stored(server, zipped(cases("sample", 1) | cases("rest", 2, 3)))
    assert (await problem.grade(OFF_AT_3))["score"] == 0.5
    refused = await problem.put(zipped(cases("sample", 1) | cases("rest", 2) | {"rest/2.in": Link("../../2.in")}), 422)
    assert "'rest/2.in' is missing" in str(refused)
    assert (await problem.grade(DOUBLE))["revision"] == 1


async def test_a_legacy_package_with_a_validator_that_builds_itself(server):
    files = {
        "output_validators/v/build": "#!/bin/sh\r\ncc -o run same.c\r\n",
        "output_validators/v/same.c": """#include <stdio.h>
        int main(int count, char **words) {
            int answer, output;
            return fscanf(fopen(words[2], "r"), "%d", &answer) == scanf("%d", &output) && answer == output ? 42 : 43;
        }""",
        "submissions/wrong_answer/off.py": OFF_AT_3,
        "submissions/run_time_error/exits.py": "exit(1)",
    }
    problem = Problem(server)
    reply = await problem.put(zipped(kattis("validation: custom\nlimits: {memory: 128, code: 1}", files)))
    assert (reply["cases"], reply["limits"]["cpu_ms"] % 1000) == (3, 0)
    assert await verified(problem) == {
        "double.py": ("accepted", 1),
        "exits.py": ("runtime_error", 0),
        "off.py": ("wrong_answer", 0),
    }
    assert "this problem allows 1024" in str(await problem.grade(DOUBLE + " " * 1024, 422))


async def test_a_scoring_package_of_2025(server):
    files = cases("data/secret/a", 2) | cases("data/secret/b", 3, 4) | dict.fromkeys(cases("data/secret", 2, 3))
    files |= {
        "data/secret/a/test_group.yaml": "max_score: 20",
        "data/secret/b/test_group.yaml": "max_score: 80\nscore_aggregation: sum\noutput_validator_args: [near]",
        "output_validator/validate.py": VALIDATOR,
        "include/python3/factor.py": "FACTOR = {{k}}",
        "submissions/accepted/double.py": "from factor import FACTOR; print(FACTOR * int(input()))",
        "submissions/accepted/near.py": OFF_AT_3,
        "submissions/submissions.yaml": "accepted/near.py: {score: 80}",
    }
    stated = NEW + "type: scoring\nconstants: {k: 2}\nlimits: {time_limit: 2, memory: 128}"
    problem = await stored(server, zipped(kattis(stated, files)))
    assert await verified(problem) == {"double.py": ("accepted", 100), "near.py": ("accepted", 80)}


async def test_a_polygon_package(server):
    checker = """import sys
output, answer = (int(open(path).read()) for path in sys.argv[2:])
if output != answer:
    print("points 25 near", file=sys.stderr)
    sys.exit(7)"""
    solutions = {"double.py": ("main", DOUBLE), "off.py": ("wrong-answer", OFF_AT_3)}
    tests, judging = ['sample="true"', 'points="2"', 'points="8"'], 'treat-points-from-checker-as-percent="true"'
    problem = await stored(server, zipped(polygon(tests, judging=judging, solutions=solutions, checker=checker)))
    assert await verified(problem) == {"double.py": ("accepted", 10), "off.py": ("wrong_answer", 4)}


@pytest.mark.parametrize(
    ("limits", "setting"), [("time_limit: 31", "CPU_TIME_LIMIT_SECS"), ("memory: 4096", "MEMORY_MAX")]
)
async def test_a_stated_limit_above_the_maximum_names_the_setting(server, limits, setting):
    assert setting in str(await Problem(server).put(zipped(kattis(f"limits: {{{limits}}}")), 422))


def in_cpp(body):
    return f"#include <cstdio>\n{body}"


@pytest.mark.all
async def test_a_jury_may_write_in_any_standard_of_cpp(server):
    reads = 'int main() { int n; scanf("%d", &n); printf("%d", twice(n)); }'
    files = {
        "output_validator/v.cpp": in_cpp(
            "template <class T> concept Any = true;\n"
            'int main(int, char **words) { int a, b; fscanf(fopen(words[2], "r"), "%d", &a); scanf("%d", &b);'
            "return a == b && Any<int> ? 42 : 43; }"
        ),
        "submissions/accepted/double.py": None,
        "submissions/accepted/14.cpp": in_cpp(
            "#include <array>\nusing namespace std; int size = 2; int twice(int n) { return size * n; }" + reads
        ),
        "submissions/accepted/20.cpp": in_cpp(
            "#include <bit>\nint twice(int n) { return std::popcount(3u) * n; }" + reads
        ),
        "submissions/accepted/23.cpp": in_cpp(
            '#include <string_view>\nint twice(int n) { return n << std::string_view("a").contains("a"); }' + reads
        ),
    }
    problem = await stored(server, zipped(kattis(NEW + "limits: {time_limit: 1}", files)))
    assert await verified(problem) == dict.fromkeys(("14.cpp", "20.cpp", "23.cpp"), ("accepted", 1))
    report = await problem.grade("#include <bit>\nint main() { return std::popcount(3u) + typo; }", language="cpp")
    assert (report["verdict"], report["compile_output"].count("error:")) == ("compile_error", 1)


async def test_a_build_that_leaves_no_program_is_refused(server):
    package = zipped(kattis(NEW, {"output_validator/build": "true"}))
    assert "leaves no executable named 'run'" in (await Problem(server).put(package, 422))["error"]


async def test_a_measured_limit_above_the_maximum_is_lowered_to_it(server):
    reply = await Problem(server).put(zipped(kattis("limits: {time_multiplier: 100000}")))
    assert reply["limits"]["cpu_ms"] == 30_000
    assert "raise CPU_TIME_LIMIT_SECS" in reply["warnings"][-1]["message"]


@pytest.mark.all
async def test_a_jury_may_name_its_scala_object_and_use_ocamls_libraries(server):
    scala = "package jury\nobject Twice { def main(args: Array[String]) { println(2 * io.StdIn.readInt()) } }"
    files = {
        "submissions/accepted/double.py": None,
        "submissions/accepted/Twice.scala": scala,
        "submissions/accepted/twice.ml": "print_int (2 * int_of_string (Str.string_after (read_line ()) 0))",
    }
    problem = await stored(server, zipped(kattis("limits: {time_limit: 5}", files)))
    assert await verified(problem) == dict.fromkeys(("Twice.scala", "twice.ml"), ("accepted", 1))
    assert (await problem.grade(scala, language="scala"))["verdict"] == "accepted"
