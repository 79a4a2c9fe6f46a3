"""What a person does to the page while they work: typing, second thoughts, mistakes, and more than one tab."""

import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from tests.playground.controls import (
    box,
    button,
    case,
    choose,
    downloaded,
    editor,
    give_key,
    prepare,
    result,
    run_copied_command,
    screen,
    show,
    write,
)
from tests.support.chromium import page_in
from tests.support.server import eventually

pytestmark = pytest.mark.all

STALE = "Out of date"
EARLIER_DRAFTS = {
    "draft run": {"language": "54", "typed": False, "sources": {"71": "print(71)"}, "stdin": "old", "expected": "x"},
    "draft grade": {
        "signature": {"name": "half", "returns": "float", "params": [{"name": "n", "type": "int"}]},
        "cases": [
            {"public": True, "fields": ["1"], "result": ".5"},
            {"public": False, "raw": {"input": '{"n": 4}', "expected": '{"result": 2.0001}'}},
        ],
        "sources": {"python": "def half(n): return n / 2"},
        "language": "python",
        "order": "false",
        "tolerance": ".001",
    },
}


def marked(page):
    return page.locator("[aria-invalid=true]")


async def test_enter_never_changes_what_was_typed(server, visit):
    page = await visit(server.url)
    await write(page, "s = a +")
    for text in (" b", "import re"):
        await page.keyboard.type(text, delay=60)
        await asyncio.sleep(0.4)  # in which a list of completions would open, and be ready for Enter
        await page.keyboard.press("Enter")
    await expect(editor(page).locator(".cm-line")).to_have_text(["s = a + b", "import re", ""])


async def test_a_run_shows_its_state_its_limit_an_excerpt_and_when_it_is_out_of_date(server, visit, tmp_path):
    page = await visit(server.url)
    await write(page, "x = b'x' * 2**30")
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("Memory limit of 256 MiB exceeded")
    await prepare(page)
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("Memory limit of 125 MiB exceeded")

    await write(page, "while True: print(1)")
    await expect(result(page)).to_contain_text(STALE)
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("Output limit of 1 MiB exceeded")
    await expect(result(page)).not_to_contain_text(STALE)
    assert len(await result(page).text_content()) < 1000
    assert await downloaded(page, result(page).get_by_role("button", name="Download all")) == b"1\n" * 2**19

    await choose(page, "46")
    await expect(result(page)).to_contain_text(STALE)
    _, reply = await run_copied_command(page, tmp_path)
    assert reply["stdout"] == "Hello, world!\nThe sum is 42\n"

    sent = []
    page.on("request", note := lambda request: sent.append(request.method))
    await write(page, "sleep 9")
    await button(page, "Run").click(click_count=4, delay=30)
    await expect(result(page)).to_have_text("Running…")
    await button(page, "Stop").click()
    await expect(result(page)).to_contain_text("Stopped")
    page.remove_listener("request", note)
    assert sent == ["POST"]


async def test_the_terminal_keeps_one_endless_program_however_often_run_is_pressed(server, visit):
    async def has_live_runs(count):
        return f"\njudgeport_live_runs {count}.0\n" in await server.call("GET", "/metrics")

    page = await visit(server.url)
    await write(page, "while True: print(1)")
    await button(page, "Run").click(click_count=4, delay=60)
    await expect(screen(page)).to_contain_text("111")
    await expect(result(page)).to_contain_text("Running")
    await eventually(lambda: has_live_runs(1))
    await editor(page).press("End")
    await page.keyboard.type(" # more", delay=60)
    await expect(editor(page)).to_have_text("while True: print(1) # more")
    await button(page, "Stop").click()
    await expect(result(page)).to_contain_text("Stopped")
    await eventually(lambda: has_live_runs(0))


async def test_each_language_has_its_own_input_and_reset_brings_back_the_example(server, visit):
    page = await visit(server.url)
    await prepare(page)
    stdin = box(page, "Standard input")
    await stdin.fill("mine")
    await write(page, "# mine")
    await choose(page, "46")
    await expect(stdin).to_have_value("world\n19 23\n")
    await choose(page, "71")
    for pressed, source, given in [("Reset", "Name?", "world\n19 23\n"), ("Undo", "# mine", "mine")]:
        await button(page, pressed).dblclick()
        await expect(editor(page)).to_contain_text(source)
        await expect(stdin).to_have_value(given)


async def test_no_tab_overwrites_anothers_work(server, visit):
    older = await visit(f"{server.url}/#/grade")
    await expect(editor(older)).to_contain_text("twoSum")
    async with await older.context.new_page() as newer:
        # As a tab that is asleep, it hears nothing of the other.
        await newer.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
        await newer.goto(f"{server.url}/#/grade")
        await expect(editor(newer)).to_contain_text("twoSum")
        await write(older, "# from the first")
        # Storage takes a moment to reach another tab, though less than a hand does.
        await eventually(lambda: newer.evaluate("localStorage['draft grade /']?.includes('from the first')"))
        await box(case(newer, 1), "target").fill("77")
        await expect(box(case(older, 1), "target")).to_have_value("77")
    await older.get_by_label("Order of arrays").select_option("Any order")
    await older.reload()
    await expect(editor(older)).to_have_text("# from the first")
    await expect(box(case(older, 1), "target")).to_have_value("77")


async def test_a_class_is_named_needs_no_slash_and_has_its_own_drafts(keyed, visit):
    for path, target in [("/docs/", "/docs"), ("/classes/exam/docs/", "/classes/exam/docs")]:
        async with keyed.http.get(path) as reply:
            assert (reply.status, reply.content_type, reply.url.path) == (200, "text/html", target)
    page = await visit(f"{keyed.url}/classes/exam")
    await expect(page.get_by_role("dialog")).to_contain_text("The class exam needs a key")
    await give_key(page, "exam-key")
    await expect(page.get_by_role("heading", level=1)).to_have_text("judgeport class exam")
    await write(page, "# for the exam")
    await visit(keyed.url)
    await give_key(page, "judge0-key")
    await expect(editor(page)).to_contain_text("Name?")
    await write(page, "# at the root")
    await visit(f"{keyed.url}/classes/exam/")
    await expect(editor(page)).to_have_text("# for the exam")


async def test_drafts_with_one_input_and_no_class_open_and_numbers_need_no_leading_zero(server, visit):
    page = await visit(f"{server.url}/playground/icon.svg")
    drafts = {name: json.dumps(draft) for name, draft in EARLIER_DRAFTS.items()}
    await page.evaluate("(drafts) => void Object.assign(localStorage, drafts)", drafts)
    await visit(server.url)
    await expect(box(page, "Standard input")).to_have_value("old")
    await choose(page, "71")
    await expect(editor(page)).to_have_text("print(71)")
    await expect(box(page, "Expected output")).to_have_value("x")
    await show(page, "Grade")
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text("AcceptedPassed 2 of 2")


async def test_a_double_click_removes_one_and_a_mistake_is_named_at_its_field(server, visit):
    page = await visit(f"{server.url}/#/grade")
    await button(page, "Remove case 1").dblclick(delay=60)
    await button(page, "Remove parameter 1").dblclick(delay=60)
    await expect(page.locator("#cases textarea")).to_have_count(4)
    await page.keyboard.press("Enter")  # on Undo, which has the focus
    await expect(box(case(page, 1), "nums")).to_have_value("[5, 5]")
    await button(page, "Undo").click()
    await expect(box(case(page, 1), "nums")).to_have_value("[4, 9, 1, 6]")

    await page.get_by_label("Name of parameter 2").fill("nums")
    await button(case(page, 1), "Edit as JSON").click()
    await expect(case(page, 1)).to_contain_text('Fix this first. Two parameters are named "nums".')
    await expect(marked(page)).to_have_accessible_name("Name of parameter 2")
    await page.get_by_label("Name of parameter 2").fill("target")

    for field, wrong, right, words in [
        (box(case(page, 2), "nums"), '[5, "5"]', "[4, 9, 1, 6]", "Case 2: Item 2 of nums must be of type int"),
        (page.get_by_label("Memory limit"), "9999", "", "The memory limit is 9999 MiB, and the most is 2048 MiB"),
        (page.get_by_label("Type of parameter 2"), "integer", "int", "The type of parameter 2: 'integer' is not a"),
    ]:
        await field.fill(wrong)
        await button(page, "Grade").click()
        await expect(result(page)).to_contain_text(words)
        await expect(marked(page)).to_have_value(wrong)
        await field.fill(right)
        await expect(marked(page)).to_have_count(0)
    await button(page, "Verify").click()
    await expect(result(page)).to_contain_text("Case 2: This case has the same input as case 1")
    await expect(box(case(page, 2), "nums")).to_have_attribute("aria-invalid", "true")


async def test_results_and_starters_follow_edits_and_no_solution_is_lost(server, visit):
    page = await visit(f"{server.url}/#/grade")
    await button(page, "Verify").click()
    await expect(result(page)).to_contain_text("Ready for students")
    await button(page, "Starter code").click()
    await expect(result(page)).to_contain_text(STALE)
    await choose(page, "javascript")
    await expect(editor(page)).to_contain_text("twoSum(nums, target)")
    await page.get_by_label("Function name").press_sequentially("Of", delay=60)
    await expect(editor(page)).to_contain_text("OftwoSum(nums, target)")
    await page.reload()
    await choose(page, "python")
    await expect(editor(page)).to_contain_text("def OftwoSum(")
    await button(page, "Bring it back").click()
    await expect(editor(page)).to_contain_text("seen[number] = index")


async def test_the_score_is_explained_and_a_large_value_shows_where_it_differs(server, visit):
    page = await visit(f"{server.url}/#/grade")
    await expect(page.locator("#problem")).to_contain_text("Public cases carry no points")
    await write(page, "def twoSum(nums, target): return [0, 2]")
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text("Passed 1 of 3Score 100%Only private cases carry points")
    await page.get_by_label("Cases that carry points").select_option("All of them")
    await expect(page.locator("#problem")).not_to_contain_text("Public cases carry no points")
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text("Passed 1 of 3Score 33%")

    await box(case(page, 1), "Expected result").fill(json.dumps([1] * 20_000))
    await write(page, "def twoSum(a, _): return [1] * 9000 + [7] + [1] * 10999 if a[0] < 5 else [123456789] * 600000")
    await button(page, "Grade").click()
    await expect(result(page).locator(".value").nth(2)).to_contain_text(re.compile(r"^….{80}7, 1, .{70,80}…Download"))
    await expect(result(page).locator(".value").nth(5)).to_have_text("Too large to show")
    await expect(result(page).locator("pre").last).to_contain_text("length 2, got one of length 600000")
    assert (await result(page).bounding_box())["height"] < 1000
    await button(page, "Remove case 3").click()  # so that the others have a larger share of the reply
    await button(page, "Grade").click()
    await expect(result(page).locator(".value").nth(5)).to_have_text(re.compile(r"^.{160}…Download all 6,600,000 "))


async def test_with_storage_blocked_a_phone_runs_a_program_and_shows_its_result(keyed, chromium):
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
    async with page_in(chromium, **phone) as page:
        await page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, name, {get() { throw new DOMException("Denied", "SecurityError"); }});""")
        await page.goto(f"{keyed.url}/classes/exam/")
        await give_key(page, "exam-key")
        await prepare(page)
        await expect(page.get_by_text("your drafts will not")).to_be_visible()
        await button(page, "Run").tap()
        await expect(result(page).locator("pre")).to_be_in_viewport(ratio=1)
        await show(page, "Grade")
        await button(page, "Grade").tap()
        await expect(result(page).locator(".verdict")).to_be_in_viewport(ratio=1)
