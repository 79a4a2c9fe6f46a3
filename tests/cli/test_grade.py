"""`judgeport grade`, as a process."""

import csv
import json
import re
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support.server import JUDGEPORT, environment

pytestmark = pytest.mark.all
ROOT = Path(__file__).parents[2]
SUM = "print(sum(map(int, input().split())))"
PROBLEM = {"kind": "stdio", "limits": {"cpu_ms": 1000}, "cases": [{"stdin": "1 2", "expected": "3"}]}


def rows_of(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbfuser,verdict,score,points,")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["user"]: row for row in csv.DictReader(file)}


def prepared(folder, problem, files):
    (folder / "p.json").write_text(json.dumps(problem))
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "grade", "p.json", "class.zip", "--csv", "marks.csv"


def test_the_example_gets_the_marks_that_the_manual_shows():
    manual = (ROOT / "docs/marking.md").read_text()
    command, shown = re.findall(r"^```\w+\n(.*?)^```$", manual, re.DOTALL | re.MULTILINE)[:2]
    ended = subprocess.run(
        [JUDGEPORT, *command.split()[1:]], env=environment(), cwd=ROOT, capture_output=True, text=True, timeout=300
    )
    assert (ended.returncode, ended.stdout + ended.stderr.splitlines(keepends=True)[-1]) == (0, shown)


def test_everyone_has_a_row_and_what_they_wrote_stays_text(judgeport, tmp_path):
    cases = [
        {"stdin": "1 2", "expected": "3", "name": "<u>small", "public": False},
        {"stdin": "40 2", "expected": "42", "public": False},
    ]
    problem = PROBLEM | {"title": "<u>Sum", "cases": cases, "language": ["python", "c", "java", "lua"]}
    files = {
        "=1+1_1_assignsubmission_file_/SUM.PY": "\ufeff" + SUM + "\r\n",
        "<u>Ünal_2_assignsubmission_file_/a.py": "print(3 if input() == '1 2' else '</pre><u>\\x1b')",
        "Bo_3_assignsubmission_file_/a.c": "int main() { <u> }",
        "Cy_4_assignsubmission_file_/a.js": "1",
        "Di_5_assignsubmission_file_/a.py": SUM,
        "Di_5_assignsubmission_file_/b.py": SUM,
        "Ed_6_assignsubmission_file_/a.lua": "1",
        "fay_LATE_7_70_Main-1.java": "public class Main { public static void main(String[] a) { Sum.say(); } }",
        "fay_LATE_7_71_Sum-1.java": "public class Sum { static void say() { System.out.println(3); } }",
    }
    (tmp_path / "languages").mkdir()
    (tmp_path / "languages/lua.toml").write_text('image.apt = ["lua5.1"]')
    arguments = (*prepared(tmp_path, problem, files), "--html", "marks.html")
    status, printed = judgeport(*arguments, LANGUAGES_DIR=tmp_path / "languages")
    assert (status, "7 students: 1 accepted, 3 not accepted, 3 with no mark" in printed) == (0, True), printed
    rows = rows_of(tmp_path / "marks.csv")
    assert {user: (row["verdict"], row["score"]) for user, row in rows.items()} == {
        "'=1+1": ("accepted", "1.0"),
        "<u>Ünal": ("wrong_answer", "0.5"),
        "Bo": ("compile_error", "0.0"),
        "fay": ("wrong_answer", "0.5"),
        **dict.fromkeys(("Cy", "Di", "Ed"), ("", "")),
    }
    assert rows["Cy"]["message"] == "There is no source in C or Java or Lua or Python, only 'a.js'"
    assert rows["Di"]["message"].endswith("any of 'a.py', 'b.py'. Rename one of them to main")
    assert "Lua is not installed. To install it, run: judgeport images build" in rows["Ed"]["message"]
    assert (rows["fay"]["id"], rows["fay"]["late"], rows["fay"]["language"]) == ("7", "late", "java")
    page = (tmp_path / "marks.html").read_text()
    assert not re.search(r"<u>|\x1b|<script|src=|href=|url\(", page)
    assert re.findall(r"<bdi>([^<]*)</bdi></th>\n<td>(.*)</td>", page) == [
        ("&lt;u&gt;small", "3 of 3"),
        ("2", "1 of 3"),
    ]
    assert all(f"<pre>\n{text}" in page for text in ("40 2", "42", "&lt;/pre&gt;&lt;u&gt;\u241b"))


def test_a_function_problem_takes_one_source_or_the_online_text(judgeport, tmp_path):
    function = {"name": "twice", "params": [{"name": "n", "type": "int"}], "returns": "int"}
    problem = {"kind": "function", "function": function, "cases": [{"input": {"n": 2}, "expected": {"result": 4}}]}
    right = "def twice(n):\n    return 2 * n\n"
    files = {"ann/twice.py": right, "ann/test_twice.py": "1/0", "bob/a.py": right, "bob/b.py": right}
    files["Cy_3_assignsubmission_onlinetext/onlinetext.html"] = "<p>def twice(n):</p><p>&nbsp; return 2 * n</p>"
    assert judgeport(*prepared(tmp_path, problem, files), "--language", "Python")[0] == 0
    assert {user: row["verdict"] or row["message"] for user, row in rows_of(tmp_path / "marks.csv").items()} == {
        "ann": "accepted",
        "bob": "This problem takes one source file, and there are 'a.py', 'b.py'",
        "Cy": "accepted",
    }


def test_a_source_that_needs_its_own_header_gets_a_reason_and_not_a_zero(judgeport, tmp_path):
    function = {"name": "one", "params": [], "returns": "int"}
    problem = {"kind": "function", "function": function, "cases": [{"input": {}, "expected": {"result": 1}}]}
    files = {"ann/one.c": '#include "one.h"\nint one(void) { return ONE; }', "ann/one.h": "#define ONE 1"}
    judgeport(*prepared(tmp_path, problem, files | {"bob.txt": "?"}))
    row = rows_of(tmp_path / "marks.csv")["ann"]
    assert (row["score"], row["message"]) == ("", "This problem takes one source file, and there are 'one.c', 'one.h'")


def test_a_checkers_fault_gives_no_mark(judgeport, tmp_path):
    checker = {"language": "python", "source": "import os, sys\nif 'x' in open(sys.argv[2]).read(): os.abort()"}
    arguments = prepared(tmp_path, PROBLEM | {"checker": checker}, {"ann.py": SUM, "bob.py": "print('x')"})
    assert judgeport(*arguments)[0] == 1
    marks = [(row["verdict"], row["score"], row["points"]) for row in rows_of(tmp_path / "marks.csv").values()]
    assert marks == [("accepted", "1.0", "1.0"), ("judge_error", "", "")]


def test_an_interruption_keeps_the_marks_so_far(tmp_path):
    """The count that it shows moves on only when a mark is in."""
    files = {"ann.py": SUM} | {f"slow{number}.py": "import time; time.sleep(25)" for number in range(200)}
    arguments = prepared(tmp_path, PROBLEM | {"limits": {"cpu_ms": 1000, "wall_ms": 30_000}}, files)
    with subprocess.Popen(
        [JUDGEPORT, *arguments], env=environment(), cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        assert any(re.search(rb"[1-9]\d* of 201 students", line) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert (b"Traceback" in process.stderr.read(), process.wait()) == (False, 130)
    rows = rows_of(tmp_path / "marks.csv")
    assert (len(rows), rows["ann"]["verdict"], rows["slow199"]["score"]) == (201, "accepted", "")
    assert "stopped before" in rows["slow199"]["message"]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--html", "no/such.html"], "Cannot write no/such.html: No such file or directory"),
        (["--html", "./marks.csv"], "--csv and --html name the same file"),
        (["--html", "class.zip"], "class.zip is the problem or a SOURCE"),
        (["broken.zip"], "broken.zip cannot be read: it is damaged"),
    ],
)
def test_a_mistake_is_found_before_the_engine_is_needed(judgeport, no_engine, tmp_path, more, said):
    for name in ("marks.csv", "broken.zip"):
        (tmp_path / name).write_text("old")
    status, printed = judgeport(*prepared(tmp_path, PROBLEM, {"ann.py": SUM}), *more, **no_engine)
    assert (status, said in printed, (tmp_path / "marks.csv").read_text()) == (2, True, "old"), printed
