"""Faber's compile-and-test pattern: g++ with `cache`, then a parallel step under native_v2."""

SUM = """
#include <bits/stdc++.h>
int main() { int n; long total = 0; std::cin >> n; for (int x; n-- && std::cin >> x;) total += x;
             std::cout << total << "\\n"; }
"""


async def judge(server, source, inputs):
    compile_step = {
        "cmd": "g++",
        "args": ["-O2", "-std=c++17", "-o", "solution", "solution.cpp"],
        "files": {"solution.cpp": source},
        "cache": True,
    }
    runs = [{"cmd": "./solution", "stdin": text, "sandbox_profile": "native_v2"} for text in inputs]
    return await server.execute(compile_step, runs, stop_on_failure=True)


async def test_a_second_request_skips_the_compile_and_runs_its_own_cases(server):
    compiled, runs = await judge(server, SUM, ["3\n1 2 3\n", "1\n42\n", "0\n"])
    assert (compiled["exit_code"], "cached" in compiled) == (0, False)
    assert [run["stdout"] for run in runs] == ["6\n", "42\n", "0\n"]

    compiled, runs = await judge(server, SUM, ["2\n5 6\n"])
    assert compiled["cached"] is True
    assert (runs[0]["stdout"], "cached" in runs[0]) == ("11\n", False)
