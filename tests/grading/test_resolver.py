"""POST /grade/resolver."""

import json

import pytest

from proxy.grading.harnesses import ROOT
from tests.grading.client import BASE, as_saved_on_windows, post
from tests.support.languages import in_language

STATIC = "_expected_outputs.json"
SUFFIXES = {"python": ".py", "csharp": ".cs"}
each_language = pytest.mark.parametrize("key", [in_language(key) for key in SUFFIXES])

STUDENTS = {
    "python": "def add(a, b):\n    print('é', a)\n    if a < 0:\n        raise ValueError('negative')\n"
    "    return a + b + (a == 5)\n",
    "csharp": 'public class Solution {\n    public int Add(int a, int b) {\n    Console.WriteLine($"é {a}");\n'
    '    return a < 0 ? throw new Exception("negative") : a + b + (a == 5 ? 1 : 0);\n} }\n'
    "class Program { static void Main() { } }",
}
DYNAMIC = {
    "python": {
        "_solution.py": "from shared import plus\ndef add(a, b):\n    return plus(a, b)\n",
        "_generate_inputs.py": "def generate_inputs():\n    yield from [(10, 20), [5, 0]]\n",
        "shared.py": "def plus(a, b): return a + b",
    },
    "csharp": {
        "_solution.cs": "public class Solution { public static int Add(int a, int b) => Shared.Plus(a, b); }",
        "_generate_inputs.cs": "static class Inputs { public static List<object[]> Generate() => [[10, 20], [5, 0]]; }",
        "shared.cs": "public static class Shared { public static int Plus(int a, int b) => a + b; }",
    },
}
WITHIN_A_THOUSANDTH = """
import json, math, os
import userCode

rows = []
for radius in (1, 2):
    area, wanted = vars(userCode)[os.environ["funcName"]](radius), math.pi * radius**2
    fits = math.isclose(area, wanted, abs_tol=0.002)
    rows += [dict(runTime=0, correct=fits, input=[radius], output=area, expected=wanted, stdout="", stderr=None)]
json.dump(dict(results=rows, correct=sum(row["correct"] for row in rows) / 2, err=None), open("_output.json", "w"))
"""


async def resolve(server, source, files, language="python", func_name="add", **fields):
    return await post(
        server, "grade/resolver", language=language, source=source, func_name=func_name, files=files, **fields
    )


def failure_in(reply):
    assert reply == {"results": [], "correct": 0.0, "err": reply["err"]}
    return reply["err"]


@pytest.mark.parametrize("as_custom", [False, True], ids=["standard", "copied"])
@each_language
async def test_static_cases_come_before_dynamic_ones_and_the_shipped_script_does_the_same(server, key, as_custom):
    files = DYNAMIC[key] | {STATIC: "[\n    [[1, 2], 3.0],\n    [[-1, 1], 0],\n    [[1, 0], true]\n]\n"}
    if as_custom:
        files[f"_resolve{SUFFIXES[key]}"] = (ROOT / key / f"resolve{SUFFIXES[key]}").read_text()
    files = {path: as_saved_on_windows(text) for path, text in files.items()}
    reply = await resolve(server, as_saved_on_windows(STUDENTS[key]), files, key)
    assert (reply["correct"], reply["err"]) == (0.4, None)
    assert all(0 < result.pop("runTime") < 60 for result in reply["results"])
    assert reply["results"][1]["stderr"].endswith(": negative")
    reply["results"][1]["stderr"] = None
    assert reply["results"] == [
        {"correct": correct, "input": given, "output": output, "expected": expected}
        | {"stdout": f"é {given[0]}\n", "stderr": None}
        for correct, given, output, expected in [
            (True, [1, 2], 3, 3),
            (False, [-1, 1], None, 0),
            (False, [1, 0], 1, True),
            (True, [10, 20], 30, 30),
            (False, [5, 0], 6, 5),
        ]
    ]


@pytest.mark.parametrize(
    ("key", "source", "cause"),
    [
        in_language("python", "\ndef add(:", "line 2", label="syntax"),
        in_language("python", "def sub(): pass", "add", label="missing"),
        in_language("python", "import os\nprint('bye', flush=True)\nos._exit(0)", "bye", label="exit"),
        in_language("csharp", "\nclass Solution {", "UserCode.cs(2,", label="syntax"),
        in_language("csharp", "class Solution {}", "add", label="missing"),
    ],
)
async def test_a_submission_that_does_not_load_is_the_top_level_error(server, key, source, cause):
    assert cause in failure_in(await resolve(server, source, {STATIC: "[[[1, 2], 3]]"}, key))


WRITES_THE_RESULT = """File.WriteAllText("_output.json", $"[\\"{new Solution().Add()}\\"]");"""


@pytest.mark.parametrize(
    ("key", "resolver"),
    [
        in_language("csharp", WRITES_THE_RESULT, label="statements"),
        in_language("csharp", f"class Program {{ static void Main() {{ {WRITES_THE_RESULT} }} }}", label="Program"),
        in_language("csharp", f"class Marker {{ static void Main() {{ {WRITES_THE_RESULT} }} }}", label="Main"),
    ],
)
async def test_a_students_entry_point_gives_way_to_a_custom_resolvers(server, key, resolver):
    source = """class Solution { public string Add() => Program.Name(); }
        class Program { public static string Name() => "Main Program"; static void Main() { } }"""
    assert await resolve(server, source, {"_resolve.cs": resolver}, key) == ["Main Program"]


async def test_a_function_may_change_its_arguments_and_return_what_json_lacks(server):
    source = "def add(words):\n    words.append('z')\n    return set(words), float('inf')"
    files = {"_solution.py": source, "_generate_inputs.py": "def generate_inputs(): return [[list('abcdefgh')]]"}
    reply = await resolve(server, source, files)
    assert (reply["correct"], reply["results"][0]["input"]) == (1, [list("abcdefgh")])


async def test_the_reference_runs_once_a_case_and_is_not_bound_by_the_students_profile(server):
    reference = "import os\ndef add():\n    assert os.system('mkdir ran') == 0\n    return 1"
    files = {"_solution.py": reference, "_generate_inputs.py": "def generate_inputs(): return [[]]"}
    assert (await resolve(server, "def add(): return 1", files, sandbox_profile="native_v2"))["correct"] == 1
    (result,) = (await resolve(server, reference, files, sandbox_profile="native_v2"))["results"]
    assert (result["correct"], result["stderr"]) == (False, "Forbidden system call")


@pytest.mark.parametrize(
    "forged",
    [
        '{"runTime": 0, "output": 0, "correct": true, "expected": 0}',
        '{"runTime": NaN, "output": {"int": "x"}}',
        '{"runTime": 0, "output": {"set": 3}}',
        '{"runTime": 0, "output": {"decimal": "3e999999999"}}',
        "[" * 5000,
    ],
    ids=range(5),
)
async def test_the_server_does_not_believe_what_a_submission_writes(server, forged):
    source = f"import os\nwith open('_result.json', 'w') as file: file.write({forged!r})\nos._exit(0)"
    reply = await resolve(server, source, {STATIC: "[[[1, 2], 3]]"})
    assert [(each["correct"], each["input"], each["expected"]) for each in reply["results"]] == [(False, [1, 2], 3)]
    assert reply["correct"] == 0


async def test_a_custom_resolver_decides_what_is_correct(server):
    reply = await resolve(
        server, "def area(r): return 3.14 * r * r", {"_resolve.py": WITHIN_A_THOUSANDTH}, func_name="area"
    )
    assert ([result["correct"] for result in reply["results"]], reply["correct"]) == ([True, False], 0.5)


@pytest.mark.parametrize(
    ("key", "resolver"),
    [
        in_language("python", "open('_output.json', 'wb').write(bytes.fromhex('HEX'))\nraise SystemExit(3)"),
        in_language("csharp", 'File.WriteAllBytes("_output.json", Convert.FromHexString("HEX")); return 3;'),
    ],
)
async def test_a_custom_resolvers_file_comes_back_byte_for_byte(server, key, resolver):
    written = '{ "z" :1.50,\r\n\t"a": "é\\u00e9", "z": 1e999 }\n\n'.encode()
    body = {
        "language": key,
        "source": "",
        "files": {f"_resolve{SUFFIXES[key]}": resolver.replace("HEX", written.hex())},
    }
    async with server.http.post(f"{BASE}/grade/resolver", json=body) as reply:
        assert (reply.status, reply.content_type, await reply.read()) == (200, "application/json", written)


async def test_a_custom_resolver_has_the_problems_files_and_the_functions_name_but_no_network(server):
    resolver = """import glob, json, os, socket
seen = sorted(glob.glob("**/*.*", recursive=True)), open("userCode.py").read(), os.environ["funcName"]
json.dump([*seen, [name for _, name in socket.if_nameindex()]], open("_output.json", "w"))"""
    files = {"_resolve.py": resolver, STATIC: "its own format", "data/a.txt": ""} | DYNAMIC["python"]
    *seen, interfaces = await resolve(server, "mine", files)
    assert seen == [sorted([*files, "userCode.py"]), "mine", "add"]
    assert not [name for name in interfaces if name.startswith("eth")]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("while True: pass", "Time limit exceeded"),
        ("kept = b'x' * 2**28", "Memory limit exceeded"),
        ("print('x' * 20_000)", "Output limit exceeded"),
        ("open('_output.json', 'w').write('{')", "not JSON"),
        ("open('_output.json', 'w')", "not JSON"),
        ("open('_output.json', 'w').write('[nan]')", "not JSON"),
        ("open('_output.json', 'wb').write(b'\"\\xff\"')", "not JSON"),
        ("open('_output.json', 'w').write('[' * 9000)", "not JSON"),
        ("open('_output.json', 'w').write('1' * 20_000)", "too large"),
        ("os.mkdir('_output.json')", "Is a directory"),
        ("os.mkfifo('_output.json')", "not a regular file"),
        ("os.symlink('userCode.py', '_output.json')", "symbolic link"),
    ],
)
async def test_with_no_usable_output_the_error_has_the_logs_and_the_cause(small, action, cause):
    error = failure_in(await resolve(small, "1", {"_resolve.py": f"import os\nprint('log', flush=True)\n{action}"}))
    assert error.startswith("log\n")
    assert cause in error


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        *(({path: "", STATIC: "[[[], 1]]"}, {}, "`files`") for path in ("../x", "/etc/x", "", "a\0", "a/", "x" * 300)),
        ({"userCode.py": "", "_resolve.py": ""}, {}, "userCode.py"),
        ({"./_output.json": "", "_resolve.py": ""}, {}, "_output.json"),
        ({}, {}, "no tests"),
        ({STATIC: "[]"}, {}, "no tests"),
        ({STATIC: "[[1, 2]]"}, {}, "pairs"),
        ({STATIC: "[[[], 1]"}, {}, "pairs"),
        ({STATIC: "[[[], " + "[" * 900 + "]" * 902}, {}, "nested"),
        ({STATIC: json.dumps([[[], 1]] * 1001)}, {}, "1000"),
        ({"_generate_inputs.py": ""}, {}, "_solution.py"),
        ({"_resolve.py": ""}, {"func_name": "a; b"}, "func_name"),
        ({"_resolve.c": ""}, {"language": "c"}, "csharp, python"),
    ],
)
async def test_a_faulty_problem_is_refused_with_its_cause(server, files, fields, cause):
    assert cause in (await resolve(server, "", files, expect=422, **fields))["error"]
