"""An author stores a problem on the page, and a student solves it there."""

import json
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.playground.controls import MARKUP, box, button, case, downloaded, editor, give_key, result, show, write
from tests.problems.client import RIGHT, SECRET, Problem, doubling, zip_of
from tests.support.chromium import page_in

EXAMPLES = Path(__file__).parents[2] / "examples"
STATEMENT = "Print **twice** $n$, where $1 \\le n_1$."
HOSTILE = [
    MARKUP,
    """<a href="javascript:document.title='ran'" id="marks" class="undo" style="position: fixed">A link</a>""",
    "[Another](javascript:document.title='ran') ![A chart](/tracker.png)",
    '<form action="/tracker"><input name="getElementById"><button>Go</button></form>',
    """<iframe src="/tracker"></iframe><svg onload="document.title='ran'"></svg><style>p { color: red }</style>""",
    """<details open ontoggle="document.title='ran'">Open</details><link rel="stylesheet" href="/tracker">""",
    r"$\href{javascript:document.title='ran'}{x}$ $\includegraphics{/tracker.png}$ $\class{undo}{x}$ $\id{marks}{x}$",
    r"$$x \label{marks} \tag{1}$$ $\ref{marks}$ $\text{<img src=/tracker.png>}$",
]
PACKAGE = {
    "problem.yaml": "problem_format_version: 2025-09\nname: Twice\ntype: scoring\nlimits: {time_limit: 2, memory: 64}",
    "statement/problem.en.md": STATEMENT,
    "data/sample/1.in": "4\n",
    "data/sample/1.ans": "8\n",
    "data/secret/small/test_group.yaml": "max_score: 30",
    "data/secret/small/hush.in": "5\n",
    "data/secret/small/hush.ans": "10\n",
    "data/secret/vast/test_group.yaml": "max_score: 70",
    "data/secret/vast/hush.in": f"{SECRET}\n",
    "data/secret/vast/hush.ans": f"{2 * int(SECRET)}\n",
    "submissions/accepted/right.py": RIGHT,
    "submissions/accepted/wrong.py": "print(8)",
}


async def drop(page, path):
    """As the desktop does, so that the page gets a real folder."""
    session = await page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        await session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})


@pytest.mark.all
async def test_a_dropped_package_is_verified_solved_and_marked_and_its_secrets_are_the_authors(keyed, visit, tmp_path):
    for path, text in (PACKAGE | {".git/HEAD": ""}).items():
        (tmp_path / "twice" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "twice" / path).write_text(text)
    page = await visit(f"{keyed.url}/classes/exam/")
    await give_key(page, "exam-key")
    await expect(editor(page)).to_contain_text("Name?")
    await drop(page, tmp_path / "twice")
    await expect(page.get_by_role("dialog")).to_contain_text("needs an author's key")
    await give_key(page, "teacher")
    about = page.locator("#author-about")
    await expect(about).to_contain_text(re.compile("CPU time 2 s.*Memory 64 MiB.*small130.*vast170.*3 cases, 2 of"))
    await expect(about).to_contain_text("Its public cases carry no points.")
    await expect(about.get_by_role("region", name="Cases").get_by_role("row").last).to_contain_text("vast/hush")
    await button(page, "Verify").click()
    await expect(page.locator("#verify-result")).to_contain_text(
        re.compile("Needs workAs expected 1 of 2.*wrong_answer")
    )

    (tmp_path / "twice.zip").write_bytes(zip_of(PACKAGE))
    await page.locator("#package-file").set_input_files(tmp_path / "twice.zip")
    await button(page.get_by_role("dialog", name="Twice is stored already"), "Store").click()
    await expect(page.locator("#upload-result")).to_contain_text("Stored as twice, revision 2")
    await expect(page.locator("#verify-result")).to_contain_text("Out of date")

    await page.evaluate("sessionStorage.clear()")
    await page.get_by_role("link", name="Open it as a student").click()
    await give_key(page, "exam-key")
    await expect(page.locator(".statement").locator("strong, math")).to_have_text(["twice", "n", "1≤n1"])
    await expect(editor(page)).to_contain_text("import sys")
    await box(page, "Your name").fill('=Ada, "the first"')
    await write(page, "import time\nn = int(input())\ntime.sleep(n > 9)\nprint(2 * n % 100)")
    await button(page, "Submit").click()
    await expect(result(page)).to_contain_text(re.compile("so far….*Accepted"))
    await expect(result(page)).to_contain_text("Wrong answerPassed 2 of 3Score 30%")
    assert not re.search(f"hush|{SECRET}", await page.locator("#solve").text_content())
    assert await page.title() == "exam · judgeport"

    await show(page, "Author")
    await button(page.get_by_role("dialog"), "Cancel").click()
    await expect(about).to_have_text("This needs an author's key.")
    await show(page, "Author")
    await give_key(page, "teacher")
    await expect(page.locator("#marks tbody tr")).to_have_text('=Ada, "the first"Wrong answer30%30 of 1001')
    sheet = await downloaded(page, button(page, "Download as CSV"))
    assert sheet.startswith("\ufeffuser,verdict".encode())
    await page.locator("#marks tbody button").click()
    await expect(page.locator("#submission")).to_contain_text(re.compile(f"time.sleep.*vast/hush.*{SECRET}", re.DOTALL))
    await button(page, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(about).to_have_text("No problem is stored yet.")


async def test_a_statement_runs_fetches_and_names_nothing_even_with_no_security_policy(server, chromium):
    made, fetched = Problem(server), []
    await made.put(doubling(statement="\n\n".join([*HOSTILE, "[The rules](/docs)"])))
    async with page_in(chromium, bypass_csp=True) as page:
        page.on("request", lambda request: fetched.append(request.url))
        await page.goto(f"{server.url}/#/solve/{made.id}")
        statement = page.locator(".statement")
        await expect(statement).to_contain_text("Another [Picture: A chart]")
        await expect(editor(page)).to_contain_text("import sys")
        await expect(statement.locator("[href]")).to_have_text(["The rules"])
        active = "img, script, form, input, button, iframe, svg, style, link, [id], .undo, a[style], [ontoggle]"
        assert await statement.locator(active).evaluate_all("(all) => all.map((each) => each.outerHTML)") == []
        assert (await page.title(), [url for url in fetched if url.endswith("/x") or "tracker" in url]) == (
            "judgeport",
            [],
        )
    await made.as_author("DELETE", expect=204)


@pytest.mark.all
async def test_the_grade_view_stores_a_class_and_an_in_place_function_with_its_limits(server, visit):
    page, made = await visit(f"{server.url}/#/grade"), Problem(server)
    await page.get_by_role("radio", name="Class").check()
    await page.get_by_label("Name of method 2").fill("sum")
    await write(page, "class Counter:\n def __init__(s, n): s.n = n\n def add(s, n): s.n += n\n def sum(s): return s.n")
    await button(case(page, 1), "Add a call").click()
    await box(case(page, 1), "Expected result").last.fill("3")
    await button(case(page, 1), "Edit as JSON").click()
    await expect(box(case(page, 1), "Expected")).to_have_value('{"result": [null, 3, 3]}')
    await button(case(page, 1), "Edit as fields").click()
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text(re.compile(r"AcceptedPassed 2 of 2.*new\(1\)\sadd\(2\)\ssum\(\)\ssum"))
    await button(page, "Remove method 1").click()
    await box(page, "Id").fill(made.id)
    await button(page, "Save to the server").click()
    await expect(page.locator("#store-result")).to_contain_text("revision 1")
    stored = await made.as_author("GET", preview="true")
    assert stored["cases"][0]["input"] == {"new": {"start": 1}, "calls": [{"method": "sum", "args": {}}] * 2}
    assert stored["solutions"] == ["python"]

    await page.get_by_role("radio", name="Function").check()
    await page.get_by_label("What is judged").select_option(label="nums, changed in place")
    await page.get_by_label("CPU time limit").fill("300")
    await box(page, "Id").fill(made.id)
    await button(page, "Save to the server").click()
    await button(page.get_by_role("dialog"), "Store").click()
    await expect(page.locator("#store-result")).to_contain_text("revision 2")
    await page.get_by_role("link", name="Solve it").click()
    await expect(page.locator("#solve-about")).to_contain_text(re.compile("CPU time 300 ms.*which changes nums"))
    await expect(editor(page)).to_contain_text("def twoSum(nums: list[int], target: int) -> None")
    await write(
        page, "def twoSum(nums, target):\n    while target == 0: pass\n    nums[:] = [1, 2] if 9 in nums else [0, 1]"
    )
    await page.keyboard.press("Control+Enter")
    await expect(result(page)).to_contain_text("Time limit of 300 ms exceededPassed 2 of 3")


@pytest.mark.all
@pytest.mark.parametrize(
    ("name", "shown"),
    [("assertions", "assertEquals(initials('ada'), 'A')"), ("resolver", "[[1, 2]]1.5"), ("interactive", "< lower")],
)
async def test_a_chosen_folder_of_another_kind_shows_its_report(server, visit, name, shown):
    page = await visit(f"{server.url}/#/author")
    await page.locator("#package-folder").set_input_files(EXAMPLES / name)
    await page.get_by_role("link", name="Open it as a student").and_(page.locator(f"[href$='/{name}']")).click()
    await write(page, json.loads((EXAMPLES / name / "problem.json").read_text())["solutions"][0]["source"])
    await button(page, "Submit").click()
    await expect(result(page)).to_contain_text("Score 100%")
    await expect(result(page)).to_contain_text(shown)
    await server.call("DELETE", f"/api/v1/problems/{name}", 204)
