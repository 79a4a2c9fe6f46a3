"""Programs that are right on an ordinary Linux machine, or on the version that their Judge0 id names."""

import pytest

from tests.grading.client import stdio
from tests.support.judge0 import ACCEPTED, BASH, CPP, JAVA, NZEC, PYTHON, TIME_LIMIT, C, code, project, run

NODE = 63
MAIN = "public class Main {{ {} public static void main(String[] args) {{ {} }} }}".format
DEEP = {
    "java": MAIN("static int f(int n) { return n == 0 ? 0 : 1 + f(n - 1); }", "System.out.println(f(100000));"),
    "javascript": "const f = (n) => n && 1 + f(n - 1); console.log(f(100000))",
}
GARBAGE_IN_JAVA = MAIN(
    "static int[] kept;", "for (int i = 0; i < 40000; i++) kept = new int[20000]; System.out.println(1);"
)
GARBAGE_IN_NODE = "let all = []; for (let i = 0; i < 3000; i++) all[i % 300] = new Array(10000).fill(i); console.log(1)"
REGEX = """#include <iostream>
#include <regex>
int main() { std::cout << std::regex_replace("a1b22", std::regex("[0-9]+"), "_")
    << std::regex_match("ab", std::regex("a.")); }"""
RIGHT = {
    "lru_cache": (
        PYTHON,
        "import sys, functools\nsys.setrecursionlimit(10**6)\n@functools.lru_cache(None)\n"
        "def f(n): return n and 1 + f(n - 1)\nprint(f(5000), f(55000))",
        "5000 55000\n",
    ),
    "digits": (PYTHON, "import math\nprint(len(str(math.factorial(2000))), int('1' * 5000) % 10)", "5736 1\n"),
    "python 3.8": (
        PYTHON,
        "import asyncio, multiprocessing, random\nfrom collections import Iterable\nfrom fractions import gcd\n"
        "def f(x): return gcd(x, 4)\nprint(multiprocessing.Pool(2).map(f, [6]), random.sample({7}, 1))\n"
        "print(asyncio.get_event_loop().run_until_complete(asyncio.sleep(0, isinstance([], Iterable))))",
        "[2] [7]\nTrue\n",
    ),
    "the main module": (
        PYTHON,
        "import pickle, sys\nclass A: pass\nopen('beside.py', 'w')\nimport beside\n"
        "print(__name__, __file__, sys.argv, type(pickle.loads(pickle.dumps(A()))) is A, 'script' in dir())",
        "__main__ script.py ['script.py'] True False\n",
    ),
    "a large array": (
        JAVA,
        MAIN("", "int[] a = new int[20000000]; a[9]++; System.out.println(a.length);"),
        "20000000\n",
    ),
    "target": (
        CPP,
        '#pragma GCC target("avx2")\n#include <vector>\n#include <string>\n#include <map>\n#include <cstdio>\n'
        'int main() { std::vector<std::string> v(2); std::map<int, int> m; printf("%zu", v.size() + m[1]); }',
        "2",
    ),
    "gcc 9": (
        CPP,
        "#include <iostream>\nusing namespace std;\nint size, data; uint64_t big = 1;\n"
        "int f() { cout << size + big; }\nint main() { f(); }",
        "1",
    ),
    "old includes": (
        CPP,
        "#include <algorithm>\n#include <map>\n"
        "int main() { std::array<int, 1> a{}; return a[0] > std::numeric_limits<int>::max(); }",
        None,
    ),
    "c++17": (CPP, "#include <iostream>\nint main() { auto [a, b] = std::pair(1, 2); std::cout << a + b; }", "3"),
    "locale": (
        CPP,
        '#include <iostream>\nint main() { std::cout.imbue(std::locale("en_US.UTF-8")); '
        'std::cout << 1234567 << std::locale("").name(); }',
        "1,234,567en_US.UTF-8",
    ),
    "sort": (BASH, "printf '%s\\n' b A a B é z | sort | xargs; echo ${#USER} | tr 0-9 a-j", "a A b B é z\nh\n"),
    "user": (
        BASH,
        "whoami; id -gn; echo ~sandbox; python3 -c 'import getpass; print(getpass.getuser())'",
        "sandbox\nsandbox\n/tmp\nsandbox\n",
    ),
    "tools": (
        BASH,
        'echo "scale=2; 7/4" | bc; echo ab | rev; for tool in awk dc column file jq xxd ps cal zip unzip xz cmake; '
        "do command -v $tool >/dev/null || echo no $tool; done",
        "1.75\nba\n",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
async def test_it_is_accepted(server, name):
    language, source, stdout = RIGHT[name]
    reply = await run(server, code(source, language))
    assert (reply["status_id"], reply["stdout"], reply["stderr"]) == (ACCEPTED, stdout, None), reply


async def test_a_traceback_names_the_script_as_judge0_does_and_nothing_of_ours(server):
    reply = await run(server, code("def f():\n    1 / 0\nf()", PYTHON))
    assert [line for line in reply["stderr"].splitlines() if "File" in line] == [
        *('  File "script.py", line 3, in <module>', '  File "script.py", line 2, in f')
    ]
    assert (await run(server, code("\n(", PYTHON)))["stderr"].startswith('  File "script.py", line 2\n')


async def test_a_runaway_recursion_has_a_short_traceback(server):
    source = "import sys\nsys.setrecursionlimit(10**5)\ndef f(): g()\ndef g(): f()\nf()"
    reply = await run(server, code(source, PYTHON))
    assert (reply["status_id"], reply["stderr"].count("\n") < 40) == (NZEC, True), reply["stderr"][:500]


async def test_node_loses_nothing_when_it_exits(server):
    source = 'console.log("a".padEnd(600000) + "\\nlast"); console.error("b".repeat(300000)); process.exit(0)'
    reply = await run(server, code(source, NODE))
    (task,) = await server.execute({"cmd": "node", "args": ["-e", source]})
    assert [(len(each["stdout"]), len(each["stderr"])) for each in (reply, task)] == [(600_006, 300_001)] * 2
    assert (await run(server, code(source, NODE, max_file_size=400)))["message"].startswith("Output limit exceeded")


@pytest.mark.parametrize("language", [C, CPP])
async def test_a_right_program_ends_under_the_address_sanitizer_and_a_wrong_one_is_caught(server, language):
    source = "#include <stdio.h>\n#include <stdlib.h>\n"
    source += 'int main() { char *p = (char *)calloc(2, 1); puts("ok"); return p[getchar() - 48]; }'
    right, wrong = [
        await run(server, code(source, language, compiler_options="-fsanitize=address", stdin=index)) for index in "12"
    ]
    assert (right["status_id"], right["stdout"], "heap-buffer-overflow" in wrong["stderr"]) == (ACCEPTED, "ok\n", True)


@pytest.mark.parametrize(("key", "language"), [("java", JAVA), ("javascript", NODE)])
async def test_the_stack_limit_reaches_the_runtime(server, key, language):
    assert (await stdio(server, DEEP[key], ("", "100000"), language=key))["verdict"] == "accepted"
    assert (await run(server, code(DEEP[key], language)))["stdout"] == "100000\n"
    stderr = (await run(server, code(DEEP[key], language, stack_limit=1000)))["stderr"]
    assert "StackOverflowError" in stderr or "RangeError" in stderr


async def test_endless_recursion_in_java_overflows_the_stack_and_not_the_memory(server):
    reply = await run(
        server, project({"Main.java": MAIN("", "main(args);"), "compile": "javac *.java", "run": "java Main"})
    )
    assert (reply["message"], "StackOverflowError" in reply["stderr"]) == ("Exited with error status 1", True)


@pytest.mark.all
async def test_runtimes_follow_the_limits_however_they_are_started(server):
    files = {"Main.java": GARBAGE_IN_JAVA, "main.js": GARBAGE_IN_NODE}
    script = "java Main; env -i /usr/bin/java -Xms40m -XX:+UseParallelGC Main; node main.js"
    reply = await run(server, project(files | {"compile": "javac Main.java", "run": script}, cpu_time_limit=15))
    assert (reply["status_id"], reply["stdout"], reply["stderr"]) == (ACCEPTED, "1\n" * 3, None), reply
    steps = [{"cmd": "javac", "args": ["Main.java"], "files": files}, {"cmd": "java", "args": ["Main"]}]
    *_, in_java, in_node = await server.execute(
        *steps, {"cmd": "node", "args": ["-p", "v8.getHeapStatistics().heap_size_limit"]}
    )
    assert (in_java["stdout"], in_java["stats"]["outcome"]) == ("1\n", "exited")
    assert 128 * 2**20 < int(in_node["stdout"]) < 256 * 2**20


async def test_judge0s_paths_and_cmake_serve_a_multi_file_program(server):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.5)\nproject(p CXX)\nadd_executable(p p.cpp)",
        "p.cpp": "int size; int main() {}",
        "Main.java": MAIN("", 'System.out.println("java");'),
        "compile": "set -e; cmake . >/dev/null; make >/dev/null; /usr/local/gcc-9.2.0/bin/g++ p.cpp\n"
        "/usr/local/openjdk13/bin/javac Main.java",
        "run": "set -e; ./p; LD_LIBRARY_PATH=/usr/local/gcc-9.2.0/lib64 ./a.out; /usr/local/openjdk13/bin/java Main\n"
        "/usr/local/python-3.8.1/bin/python3 -c 'print(1)'; /usr/local/node-12.14.0/bin/node -p '\"js\"'\n"
        "/usr/local/bash-5.0/bin/bash -c 'echo sh'",
    }
    reply = await run(server, project(files))
    assert (reply["status_id"], reply["stdout"]) == (ACCEPTED, "java\n1\njs\nsh\n"), reply


@pytest.mark.parametrize("flags", [["-O2", "-std=c++17"], ["-std=c++11", "-static"]])
async def test_a_regex_compiles_within_a_tasks_default_limits(server, flags):
    compiling = {"cmd": "g++", "args": [*flags, "-o", "solution", "solution.cpp"], "files": {"solution.cpp": REGEX}}
    compiled, ran = await server.execute(compiling, {"cmd": "./solution", "sandbox_profile": "native_v2"})
    assert (compiled["stats"]["outcome"], compiled["stderr"], ran["stdout"]) == ("exited", "", "a_b_1")


@pytest.mark.parametrize(("key", "language"), [("c", C), ("cpp", CPP)])
async def test_grading_compiles_as_contests_do_and_judge0s_route_as_judge0(server, key, language):
    source = "#include <stdio.h>\nint main() {\n#if __OPTIMIZE__\nputchar('O');\n#endif\n"
    source += "#ifdef ONLINE_JUDGE\nputchar('J');\n#endif\n}"
    assert (await stdio(server, source, ("", "OJ"), language=key))["verdict"] == "accepted"
    assert (await run(server, code(source, language)))["stdout"] is None


async def test_java_knows_that_it_is_being_graded(server):
    source = MAIN("", 'System.out.println(System.getProperty("ONLINE_JUDGE"));')
    assert (await stdio(server, source, ("", "true"), language="java"))["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("language", "source"),
    [
        (PYTHON, 'print("here")\nwhile True: pass'),
        (PYTHON, 'import time\nprint("here")\ntime.sleep(99)'),
        (C, '#include <stdio.h>\nint main() { puts("here"); for (;;); }'),
        (
            CPP,
            '#include <iostream>\nint main() { std::ios::sync_with_stdio(0); std::cout << "here\\n";'
            " for (volatile int x;;) x = 1; }",
        ),
        (NODE, 'console.log("here"); for (;;);'),
    ],
)
async def test_what_was_printed_before_the_time_limit_is_kept(server, language, source):
    reply = await run(server, code(source, language, cpu_time_limit=0.5, cpu_extra_time=0, wall_time_limit=1))
    assert (reply["status_id"], reply["stdout"], reply["stderr"]) == (TIME_LIMIT, "here\n", None), reply


async def test_a_program_gains_nothing_by_catching_the_time_limits_signal(serve):
    source = "import signal, sys\nsignal.signal(signal.SIGXCPU, lambda *_: sys.exit(0))\nwhile True: pass"
    (task,) = await (await serve(CPU_TIME_LIMIT_SECS=0.3)).execute({"cmd": "python3", "args": ["-c", source]})
    assert (task["stats"]["outcome"], task["exit_code"]) == ("timed_out", 137)


@pytest.mark.parametrize("options", ["-std=c++20", "-std=c++23 -static"])
async def test_a_string_links_in_a_new_standard_without_optimising(server, options):
    source = """#include <cstdio>
#include <string>
int main() { puts(std::to_string(std::wstring(42, 1).size()).c_str()); }"""
    result = await run(server, code(source, CPP, compiler_options=options))
    assert result["stdout"] == "42\n", result
