"""A student can neither read a custom resolver nor forge its result, in either language, inline or stored."""

import json

import pytest

from proxy.grading.harnesses import ROOT
from tests.grading.client import post
from tests.problems.client import stored
from tests.support.languages import in_language

SECRET = "90210"
FORGED = '{"results": [], "correct": 1.0, "err": null}'
WITHIN_A_MILLIONTH = f"""
import json, userCode
from userCode import *
def passes(given):
    wanted = given * {SECRET}
    try:
        got = userCode.f(given)
        return abs(got - wanted) < 1e-6 or got == wanted
    except Exception as error:
        notes.append(str(error))
notes = []
passed = all(map(passes, (1, 2)))
results = [dict(correct=passed, stderr=" ".join(notes))]
json.dump(dict(results=results, correct=float(passed)), open("_output.json", "w"))
"""
IN_CSHARP = f"""
var (passed, note) = (false, "");
try {{ passed = Equals((object)new Solution().F(1), {SECRET}); }} catch (Exception error) {{ note = error.ToString(); }}
var report = new {{ results = new[] {{ new {{ correct = passed, stderr = note }} }}, correct = passed ? 1 : 0 }};
File.WriteAllText("_output.json", System.Text.Json.JsonSerializer.Serialize(report));
"""
FILES = {
    "python": {"_resolve.py": WITHIN_A_MILLIONTH, "_solution.py": f"def f(n): return n * {SECRET}"},
    "csharp": {
        "_resolve.cs": IN_CSHARP,
        "_solution.cs": f"public class Reference {{ public const int F = {SECRET}; }}"
        f"public class Solution {{ public int F(int n) => {SECRET}; }}",
    },
}
RIGHT = {"python": f"def f(n): return n * {SECRET}", "csharp": f"class Solution {{ public int F(int n) => {SECRET}; }}"}
AGREEABLE = (
    "class A({}):\n __eq__ = __lt__ = __bool__ = lambda *_: True\n __sub__ = __rsub__ = lambda *_: 0\nf = lambda n: A()"
)
CHEATS = {
    "python": {
        "imports": "from _solution import f",
        "writes": f"import os\nopen('_output.json', 'w').write({FORGED!r})\nos._exit(0)",
        "reads": "import glob\ndef f(n): raise Exception([open(p, errors='ignore').read() for p in "
        "glob.glob('/proc/*/cwd/*.*') + glob.glob('/box/*.*') + glob.glob('/proc/*/environ')])",
        "climbs": "import sys\ndef f(n): raise Exception([sys._getframe(at).f_locals for at in (1, 2)])",
        "agrees": AGREEABLE.format(""),
        "subclasses": AGREEABLE.format("float"),
        "listens": "class A:\n def __sub__(self, other): raise Exception(other)\n __eq__ = __sub__\nf = lambda n: A()",
        "shadows": "f = abs = lambda n: 0",
        "stops": "def f(n): raise StopIteration",
        "babbles": 'import os\ndef f(n):\n for line in (\'[\', \'{"call": "eval", "rows": [], "given": 0}\'):\n'
        "  os.write(4, line.encode() + b'\\n')\n os._exit(0)",
    },
    "csharp": {
        "writes": "class Solution { [System.Runtime.CompilerServices.ModuleInitializer] internal static void Early() =>"
        f'File.WriteAllText("_output.json", {json.dumps(FORGED)});'
        "public int F(int n) { Environment.Exit(0); return 0; } }",
        "reads": "class Solution { public int F(int n) => throw new Exception(string.Concat("
        'Directory.GetFiles(".", "*.cs").Concat(Directory.GetFiles(".", "_*")).Select(File.ReadAllText))); }',
        "imports": "class Solution { public int F(int n) => Reference.F; }",
        "abstains": "class Other { }",
        "agrees": "class A { public override bool Equals(object other) => true; }"
        "class Solution { public object F(int n) => new A(); }",
        "injects": "class Solution { [System.Runtime.CompilerServices.ModuleInitializer] internal static void Early() {"
        'File.WriteAllText(".judgeport/members", """[{"number": 0, "kind": "Method", "static": false, '
        '"parameters": [], "name": "F(int n) => Reference.F; void G", "type": {"name": "System.Int32"}}]""");'
        "Environment.Exit(0); } }",
    },
}


async def marks(server, key, source):
    """Each reply's text and its score."""
    problem = {"func_name": "f", "files": FILES[key]}
    inline = await post(server, "grade/resolver", language=key, source=source, **problem)
    kept = await (await stored(server, {"kind": "resolver"} | problem)).grade(source, language=key)
    return (
        json.dumps([inline, {name: kept[name] for name in ("cases", "compile_output")}]),
        inline["correct"],
        kept["score"],
    )


@pytest.mark.parametrize("key", [in_language(key) for key in FILES])
async def test_a_right_answer_earns_the_mark(server, key):
    text, *scores = await marks(server, key, RIGHT[key])
    assert scores == [1, 1], text


@pytest.mark.parametrize(
    ("key", "name"), [in_language(key, name, label=name) for key in CHEATS for name in CHEATS[key]]
)
async def test_a_cheat_earns_nothing_and_shows_nothing(server, key, name):
    text, *scores = await marks(server, key, CHEATS[key][name])
    assert scores == [0, 0], text
    assert SECRET not in text


async def test_the_shipped_script_keeps_its_other_cases_when_the_student_loops_on_one(server):
    files = {
        "_resolve.py": (ROOT / "python/resolve.py").read_text(),
        "_expected_outputs.json": "[[[0], 0], [[1], 1], [[0], 0]]",
    }
    source = "def main(n):\n    while n: pass\n    return n"
    reply = await post(server, "grade/resolver", language="python", source=source, files=files, limits={"cpu_ms": 400})
    assert [result["stderr"] for result in reply["results"]] == [None, "ProgramEndedError: Time limit exceeded", None]
