"""Which of Judge0's ids are served."""

from pathlib import Path

from proxy.clients.run.files import language_of
from tests.grading.client import stdio
from tests.support.judge0 import code, run
from tests.support.languages import LANGUAGES

CLOUD = {90, 91, 92, 93, 94, 95, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113}
EXTRA = {1, 2, 4, 5, 10, 12, 15, 20, 21, 22, 24, 25, 28, 29, 30, 31, 32, 33, 89}


def test_each_id_is_served_by_one_language():
    assert sorted(number for each in LANGUAGES.values() for number in each.ids) == sorted(
        {*range(43, 90), *CLOUD} - {47}
    )
    assert sorted(number for each in LANGUAGES.values() for number in each.extra_ids) == sorted(EXTRA)


def test_the_manual_has_a_row_for_every_language():
    manual = (Path(__file__).parents[2] / "docs/languages.md").read_text()
    assert [key for key in LANGUAGES if f"| `{key}` |" not in manual] == []


async def test_freebasic_is_refused_with_the_reason(server):
    assert "FreeBASIC" in (await run(server, code("print 1", 47), 422))["language_id"][0]


async def test_a_language_file_gives_its_own_aliases_and_extensions(serve, tmp_path):
    (tmp_path / "bash.toml").write_text('aliases = ["Shell", "python"]\nextensions = [".KSH"]')
    server = await serve(LANGUAGES_DIR=tmp_path)
    for name, source in ((" SHELL", "echo 1"), ("python", "print(1)"), ("python3", "print(1)"), (46, "echo 1")):
        assert (await stdio(server, source, ("", "1"), language=name))["verdict"] == "accepted"
    assert language_of(Path("a.ksh"), None, str(tmp_path)).key == "bash"
    assert language_of(Path("a"), "C++", "").key == "cpp"
