"""Which of Judge0's ids are served."""

from pathlib import Path

from tests.support.judge0 import code, run
from tests.support.languages import LANGUAGES

CLOUD = {90, 91, 92, 93, 94, 95, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113}
EXTRA = {1, 2, 4, 10, 20, 21, 22, 24, 25, 28, 29, 30, 31, 32, 33, 89}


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
