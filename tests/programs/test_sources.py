import pytest

from contracts.errors import InputError
from contracts.plan import File, Limits
from contracts.problems import Sources
from proxy.programs.java import kotlin_class
from proxy.programs.program import compile_task, program_of, run_task
from proxy.programs.sources import program_of_sources
from tests.support.languages import LANGUAGES

LIMITS = Limits(wall_ms=1, cpu_ms=1, memory_bytes=2**28, pids=1, output_bytes=1)
MAIN = "int main() {}"
GUARD = "if __name__ == '__main__': pass"
JAVA = "public class %s { public static void main(String[] a) {} }"


def program(key, own, authors=(), entry=None, own_entry=None):
    """`own` is a source, or files."""
    files = {} if isinstance(own, str) else {path: text.encode("latin-1") for path, text in own.items()}
    sources = Sources(languages=(), source=None if files else own.encode(), files=files, entry=own_entry)
    beside = [File(path, text.encode()) for path, text in dict(authors).items()]
    return program_of_sources(LANGUAGES[key], sources, beside, entry)


def words(code):
    return [*compile_task(code, LIMITS).argv, *run_task(code, LIMITS).argv]


@pytest.mark.parametrize("key", [key for key, each in LANGUAGES.items() if each.kind != "project"])
@pytest.mark.parametrize("name", ["a b.txt", "-x", "deep/@{heap_mb}"])
def test_one_file_of_any_name_is_the_source(key, name):
    language = LANGUAGES[key]
    plain = program_of(language, language.self_test.source.encode())
    assert program(key, language.self_test.source) == plain
    for path in (name, name + language.source_file):
        code = program_of_sources(language, Sources(languages=(), files={path: language.self_test.source.encode()}))
        assert (code.files, words(code), [*code.own.values()]) == (plain.files, words(plain), [path])


@pytest.mark.parametrize(
    ("key", "own", "authors", "entry", "own_entry", "start"),
    [
        ("python", {"a.py": "", "__main__.py": "", "main.py": ""}, {}, None, None, "__main__.py"),
        ("python", {"a.py": GUARD, "Main.py": "", "lib/main.py": ""}, {}, None, None, "Main.py"),
        ("python", {"a.py": GUARD, "b.py": ""}, {}, None, None, "a.py"),
        ("python", {"a.py": "", "b.py": "import os, a", "._b.py": ""}, {}, None, None, "b.py"),
        ("python", {"a.py": "", "main.py": ""}, {}, None, "./a.py", "a.py"),
        ("python", {"a b.py": ""}, {}, None, "a b.py", "script.py"),
        ("python", "", {"helper.py": "", "grader.cpp": MAIN}, None, None, "script.py"),
        ("python", {"__main__.py": "", "grader/x.py": ""}, {"grader.py": ""}, None, None, "grader.py"),
        ("python", "", {"script.py": ""}, None, None, "script.py"),
        ("python", "", {"run.py": "", "run.cpp": MAIN}, "run.cpp", None, "run.py"),
        ("python", "", {"helper.py": GUARD}, "solution", None, "script.py"),
        ("python", {"a.py": "", "b.py": ""}, {"helper.py": GUARD}, "solution", "b", "b.py"),
        ("python", {"a.py": "", "b.py": ""}, {"data": ""}, "b.py", None, "b.py"),
        ("java", "", {"Main.java": JAVA % "Main", "grader.cpp": MAIN}, "grader.cpp", None, "Main.java"),
        ("java", JAVA % "Sol", {"Grader.java": "class Grader {}"}, None, None, "Sol.java"),
        ("java", {"A.java": JAVA % "A", "p/B.java": "package p;" + JAVA % "B"}, {}, None, "p.B", "p/B.java"),
        ("java", {"A.java": JAVA % "A", "Main.java": JAVA % "Main"}, {}, None, None, "Main.java"),
        ("kotlin", {"a.kt": "fun main() {}", "b.kt": "fun main() {}"}, {}, None, "BKt", "b.kt"),
        ("cpp", {"a.cpp": '// main()\nauto s = "main()";', "b.CPP": MAIN}, {}, None, None, "b.cpp"),
    ],
)
def test_where_a_program_starts(key, own, authors, entry, own_entry, start):
    assert program(key, own, authors, entry, own_entry).names["source_file"] == start


@pytest.mark.parametrize(
    ("key", "own", "authors", "entry", "own_entry", "said"),
    [
        ("python", {"a.py": "", "b.py": ""}, {}, None, None, "any of 'a.py', 'b.py'. Name one"),
        ("cpp", "", {"a.cpp": MAIN, "b.cpp": MAIN}, None, None, "any of 'a.cpp', 'b.cpp'"),
        ("python", {"a.py": "", "b.py": ""}, {}, None, "c.py", "'c.py' is not one of the sources"),
        ("python", "", {}, "grader.py", None, "'grader.py' is not one of the sources"),
        ("python", "", {"grader.cpp": MAIN}, "grader.cpp", None, "has no such source in Python"),
        ("cpp", "", {"grader.cpp": MAIN, "grader.h": ""}, "grader.h", None, "has no such source in C"),
        ("python", {"a.py": "", "b.py": ""}, {"grader.py": ""}, None, "a.py", "a submission cannot choose"),
        ("python", {"a.py": "", "b.py": ""}, {}, "b.py", "a.py", "a submission cannot choose"),
        ("python", "", {"grader.py": "import solution", "solution.py": ""}, None, None, "saved as 'solution.py'"),
        ("cpp", {"a.py": "", "b.py": ""}, {}, None, None, "no source in C"),
        ("swift", {"main.swift": "", "b.swift": ""}, {}, None, None, "is one source, and this one has 'b.swift'"),
        ("swift", "", {"grader.swift": ""}, None, None, "is one source"),
        ("perl", {"a.pl": "", "script.pl": ""}, {}, None, "a.pl", "starts from 'script.pl'"),
    ],
)
def test_what_is_refused(key, own, authors, entry, own_entry, said):
    with pytest.raises(InputError, match=said):
        program(key, own, authors, entry, own_entry)


@pytest.mark.parametrize(
    ("key", "own", "authors", "path"),
    [
        ("cpp", "mine", {"main.cpp": MAIN}, "solution.cpp"),
        ("cpp", {"main.cpp": "mine"}, {"main.cpp": MAIN, "solution.cpp": ""}, "solution_2.cpp"),
        ("cpp", {"list.h": "mine"}, {"main.cpp": '#include "list.h"\n' + MAIN}, "list.h"),
        ("java", "public class Main {} // mine", {"Main.java": JAVA % "Main"}, "Solution.java"),
        ("python", "mine", {"grader.py": "import script"}, "script.py"),
        ("python", {"task.py": "mine"}, {"grader.py": "from task import solution"}, "task.py"),
        ("python", {"a.py": "mine"}, {"judge/grader.py": "from solution import a"}, "judge/solution.py"),
    ],
)
def test_a_lone_source_is_kept_where_the_authors_code_looks(key, own, authors, path):
    assert [file.path for file in program(key, own, authors).files if b"mine" in file.content] == [path]


def test_the_authors_files_win_over_files_and_folders():
    own = {"main.py": "", "helper.py": "", "data": "", "notes/a": ""}
    code = program("python", own, {"helper.py": "1", "data/a": "1", "notes": "1"})
    assert {file.path: file.content for file in code.files} == {
        "main.py": b"",
        "helper.py": b"1",
        "data/a": b"1",
        "notes": b"1",
    }


def test_names_are_never_options_or_placeholders():
    code = program("c", {"-o.c": MAIN, "@x/@y.c": "", "{heap_mb}/z.c": "", "xo.c": "", "other.cpp": ""})
    assert [word for word in words(code) if word.endswith((".c", ".cpp"))] == [
        "xo_2.c",
        "./@x/xy.c",
        "xo.c",
        "./{heap_mb}/z.c",
    ]


def test_a_chosen_main_leaves_its_rivals_out():
    code = program("c", {"a.c": MAIN, "b.c": MAIN, "c.c": ""}, own_entry="b.c")
    assert [word for word in words(code) if word.endswith(".c")] == ["b.c", "c.c"]


@pytest.mark.parametrize(
    ("key", "given", "kept"),
    [
        ("python", "\xef\xbb\xbfa\r\n", b"a\n"),
        ("python", "# \xe5", "# å".encode()),
        ("python", "# coding: latin-1\n'\xe5'", b"# coding: latin-1\n'\xe5'"),
        ("c", "'\xe5'", b"'\xe5'"),
        ("c", "\xff\xfea\0\r\0\n\0", b"a\n"),
        ("text", "\xff\xfea\r\n", b"\xff\xfea\r\n"),
    ],
)
def test_encodings(key, given, kept):
    assert program(key, {"file": given}).files[0].content == kept


@pytest.mark.parametrize(
    ("stem", "source", "name"),
    [
        ("sol", "fun main() {}", "SolKt"),
        ("1-a", "package a.b\nclass X\nfun main() {}", "a.b._1_aKt"),
        ("sol", '@file:JvmName("Run")\nfun main() {}', "Run"),
        ("sol", "class A { companion object { @JvmStatic fun main(a: Array<String>) {} } }", "A"),
    ],
)
def test_kotlins_main_class(stem, source, name):
    assert kotlin_class(source.encode(), stem) == name


@pytest.mark.parametrize(
    ("source", "started"),
    [
        ("object Main extends App {}", "Main"),
        ("object Util {}\nobject A { object B {}\n def main(args: Array[String]) = () }", "A"),
        ("package a.b\n// object C\nobject A extends B with App", "a.b.A"),
        ("object A:\n  object B:\n    val c = 1\n  def main(args: Array[String]) = ()", "A"),
        ("@main def solve() = ()", "solve"),
        ("object A extends App\nobject Main extends App", "Main"),
    ],
)
def test_scala_starts_from_the_object_that_can_be_run(source, started):
    assert program("scala", source).words.get("Main", ("Main",)) == (started,)
