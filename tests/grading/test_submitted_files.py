"""Programs that are only files: a submission to a stored problem, and a package's validator."""

import pytest

from proxy.programs.archives import zipped
from tests.grading.client import post, stdio, verdicts
from tests.grading.test_authors_files import PROGRAMS
from tests.grading.test_checker_crashes import CHECKERS
from tests.support.languages import LANGUAGES, in_language


@pytest.fixture
async def submit(server, request):
    """Stores a problem, as JSON or as a package's files, and grades one submission to it."""
    path = f"problems/files-{abs(hash(request.node.nodeid))}"

    async def submit(problem, language, **work):
        if "cases" in problem:
            sent = {"json": {"kind": "stdio", **problem}}
        else:
            files = {name: text.encode() for name, text in problem.items()}
            sent = {"data": zipped(files), "headers": {"Content-Type": "application/zip"}}
        async with server.http.put(f"/api/v1/{path}", **sent) as reply:
            assert reply.ok, await reply.text()
        return await post(server, f"{path}/submissions?wait=true", language=language, **work)

    yield submit
    (await server.http.delete(f"/api/v1/{path}")).release()


@pytest.mark.parametrize("key", [in_language(key) for key in sorted(PROGRAMS)])
async def test_a_folder_is_a_program(submit, key):
    reply = await submit({"cases": [{"expected": ""}]}, key, files=PROGRAMS[key]["folder"])
    assert reply["cases"][0].get("exit_code") == 42, reply


@pytest.mark.parametrize("key", [in_language(key) for key in ("cpp", "java", "python", "kotlin", "haskell", "go")])
async def test_a_folder_is_a_validator(submit, key):
    package = {
        "problem.yaml": "validation: custom\nlimits: {time_limit: 1}",
        "data/sample/1.in": "",
        "data/sample/1.ans": "1",
    }
    package |= {f"output_validators/v/{path}": text for path, text in PROGRAMS[key]["folder"].items()}
    reply = await submit(package, "bash", source="echo 2")
    assert verdicts(reply) == ["accepted"], reply


@pytest.mark.parametrize("key", [in_language(key) for key in ("python", "java", "kotlin", "erlang", "executable")])
async def test_one_file_of_any_name_is_a_program(submit, key):
    test = LANGUAGES[key].self_test
    source = "package a.b\n" + test.source if key == "kotlin" else test.source
    files = {f"my work/-a b.{LANGUAGES[key].source_file}": "\ufeff" + source.replace("\n", "\r\n")}
    reply = await submit({"cases": [{"stdin": test.stdin, "expected": test.stdout}]}, key, files=files)
    assert reply["verdict"] == "accepted", reply


@pytest.mark.parametrize(
    ("key", "files", "message", "shown"),
    [
        ("python", {"a b.py": "\n1 / 0"}, "The program stopped with an error on line 2: Zero", 'File "a b.py", line 2'),
        ("c", {"sol.c": "\nint main() { x; }"}, "The source does not compile. The first error is on line 2", "sol.c:2"),
        (
            "python",
            {"main.py": "import lib.util", "lib/util.py": "\n\n1 / 0"},
            "lib/util.py: The program stopped with an error on line 3: Zero",
            'main.py", line 1',
        ),
        (
            "c",
            {"main.c": '#include "a.h"\nint main() {}', "a.h": "\n\nint x = ;", "@b.c": "int y = ;"},
            "a.h: The source does not compile. The first error is on line 3",
            "@b.c:1",
        ),
        (
            "java",
            {
                "Main.java": "class Main { public static void main(String[] a) { p.Util.f(0); } }",
                "p/Util.java": "package p;\npublic class Util { public static int f(int n) { return 1 / n; } }",
            },
            "p/Util.java: The program stopped with an error on line 2: ArithmeticException",
            "(Main.java:1)",
        ),
    ],
)
async def test_messages_name_the_students_own_file(submit, key, files, message, shown):
    reply = await submit({"cases": [{"expected": ""}]}, key, files=files)
    assert reply["cases"][0]["message"].startswith(message), reply
    assert shown in (reply["compile_output"] or reply["cases"][0]["stderr"]), reply


@pytest.mark.parametrize(
    "key", [in_language(key) for key in ("python", "java", "kotlin", "haskell", "csharp-mono", "lua")]
)
async def test_a_checkers_crash_is_still_told_from_a_rejection_when_it_has_other_files(server, key):
    library = {path: text for path, text in PROGRAMS[key]["folder"].items() if "code" in path.lower()}
    checker = {"language": key, "source": CHECKERS[key]["source"], "files": library}
    reply = await stdio(server, "true", ("", "a"), ("", "r"), ("", "c"), language="bash", checker=checker, preview=True)
    assert verdicts(reply) == ["accepted", "wrong_answer", "judge_error"], reply
