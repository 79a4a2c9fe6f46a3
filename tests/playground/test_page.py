"""The page, in Chromium."""

import json
import re
from pathlib import Path

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.playground.controls import (
    MARKUP,
    answer,
    box,
    button,
    case,
    choose,
    editor,
    give_key,
    greet,
    prepare,
    result,
    run_copied_command,
    screen,
    write,
)
from tests.support.languages import LANGUAGES

RESOLVERS = Path(__file__).parents[2] / "resolvers"
BIG = 2**63 - 1


async def test_a_program_asks_in_the_terminal_and_gets_what_is_typed(server, visit):
    page = await visit(server.url)
    await expect(editor(page)).to_contain_text("Name?")
    loaded = "performance.getEntriesByType('resource').some(({name}) => name.includes('xterm'))"
    assert not await page.evaluate(loaded)
    await button(page, "Run").click()
    await answer(page, "Name?", "Zoëx")
    await page.keyboard.press("Backspace")
    await page.keyboard.press("Enter")
    await answer(page, "numbers?", "40 2\n")
    await expect(result(page)).to_contain_text(re.compile(r"Finished\s*CPU \d.*Memory [1-9][\d.]* MiB"))
    lines = ["Name? Zoë", "Hello, Zoë!", "Some numbers? 40 2", "The sum is 42"]
    await expect(screen(page).locator("> div").filter(has_text=re.compile(r"\S"))).to_have_text(lines)
    assert await page.evaluate(loaded)
    for scheme, colour in [("dark", "rgb(225, 232, 235)"), ("light", "rgb(27, 38, 43)")]:
        await page.emulate_media(color_scheme=scheme)
        await expect(screen(page)).to_have_css("color", colour)
    await page.keyboard.press("Tab")
    await expect(box(page, "Terminal")).not_to_be_focused()

    for keys, shown, ending in [("Control+c", "KeyboardInterrupt", "Interrupted"), ("Control+d", "EOF", "Exit code 1")]:
        await button(page, "Run").click()
        await expect(screen(page)).to_have_text("Name?")
        await page.keyboard.press(keys)
        await expect(screen(page)).to_contain_text(shown)
        await expect(result(page)).to_contain_text(ending)

    await choose(page, "50")
    await write(page, "oops")
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("Compilation Error")
    await expect(screen(page)).to_contain_text("1 | oops")


@pytest.mark.all
async def test_the_terminal_tells_its_size_and_a_program_that_never_ends_can_be_stopped(server, visit):
    page = await visit(server.url)
    await choose(page, "46")
    await write(page, "seq 50000; while read -p 'Go? '; do echo size $(stty size) .; done")
    await button(page, "Run").click()
    await answer(page, "4999950000Go?", "\n")
    rows = screen(page).locator("> div")
    await expect(screen(page)).to_contain_text(f"size {(before := await rows.count())} ")
    await page.set_viewport_size({"width": 1000, "height": 600})
    await expect(rows).not_to_have_count(before)
    await page.keyboard.press("Enter")
    await expect(screen(page)).to_contain_text(f"size {await rows.count()} ")

    await page.keyboard.press("Shift+Tab")
    await expect(button(page, "Stop")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(result(page)).to_have_text("Stopped")
    await expect(button(page, "Run")).to_be_focused()


@pytest.mark.all
async def test_behind_a_proxy_that_passes_no_upgrade_the_page_says_so_and_runs_on_prepared_input(
    server, aiohttp_server, visit
):
    async def forward(request):
        body, headers = await request.read(), {"Content-Type": request.content_type}
        async with server.http.request(request.method, request.path_qs, data=body or None, headers=headers) as reply:
            return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)

    proxy = web.Application()
    proxy.router.add_route("*", "/{path:.*}", forward)
    page = await visit(str((await aiohttp_server(proxy)).make_url("/")))
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("The terminal needs a WebSocket")
    await box(page, "Standard input").fill("Ada\n1")
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("Hello, Ada!")


async def test_a_program_runs_and_shows_its_verdict_output_time_and_memory(server, visit):
    page = await visit(server.url)
    await prepare(page)
    await box(page, "Standard input").fill("Ada\n1 2 3")
    await expect(editor(page).locator(".tok-keyword").first).to_have_text("for")
    before = await editor(page).inner_text()
    await editor(page).press("Control+Enter")
    await expect(result(page)).to_contain_text(re.compile(r"Accepted\s*CPU \d.*Memory [1-9][\d.]* MiB"))
    assert await result(page).locator("pre").text_content() == "Name? Hello, Ada!\nSome numbers? The sum is 6\n"
    assert await editor(page).inner_text() == before

    await box(page, "Expected output").fill("7")
    await page.keyboard.press("Meta+Enter")
    await expect(result(page)).to_contain_text("Wrong Answer")
    await write(page, "")
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("source_code: can't be blank")


async def test_what_a_program_prints_is_text_and_never_markup(server, visit):
    page = await visit(server.url)
    await write(page, f"print({MARKUP!r}); exit({MARKUP!r})")
    await button(page, "Run").click()
    await expect(screen(page)).to_have_text(MARKUP * 2)
    await prepare(page)
    await button(page, "Run").click()
    await expect(result(page).locator("pre")).to_have_text([MARKUP, MARKUP])
    await expect(result(page)).to_contain_text("Exit code 1")

    await page.get_by_role("tab", name="Grade").click()
    await page.get_by_label("Returns").fill("string")
    await write(page, f"def twoSum(nums, target): return print({MARKUP!r}) or {MARKUP!r}")
    await button(page, "Grade").click()
    messages = [f"Expected '{answer}', got '{MARKUP[:30]}'..." for answer in ([1, 2], [0, 1])]
    await expect(result(page).locator("pre")).to_have_text([MARKUP, messages[0], MARKUP, messages[1]])
    await expect(result(page).locator("td.value").nth(2)).to_have_text(json.dumps(MARKUP))
    assert (await page.locator("main img, main script").count(), await page.title()) == (0, "judgeport")


@pytest.mark.all
async def test_a_copied_command_sends_the_same_text_and_the_shell_expands_none_of_it(server, visit, tmp_path):
    text = "it's \"$HOME\" `touch made` $(touch made) \\n \\\nEND\n'END'\n!! é\x7f\t" + "x" * 140_000
    page = await visit(server.url)
    await write(page, "import sys, time; time.sleep(0.5); print(ascii(sys.stdin.read()[:200]))")
    await prepare(page)
    await box(page, "Standard input").fill(text)
    await button(page, "Run").click()
    command, reply = await run_copied_command(page, tmp_path)
    assert reply["stdout"] == ascii(text[:200]) + "\n"
    assert ("\x7f" in command, "JUDGEPORT_KEY" in command, [*tmp_path.iterdir()]) == (False, False, [])
    await expect(result(page)).to_contain_text("Accepted")
    await expect(page.locator("#run-curl")).to_contain_text("Copied")
    await box(page, "Standard input").fill("other")
    await expect(page.locator("#run-curl")).not_to_contain_text("Copied")


@pytest.mark.all
async def test_drafts_survive_a_change_of_language_and_a_reload(server, visit):
    page = await visit(server.url)
    await write(page, "print('mine')")
    await choose(page, "54")
    await expect(editor(page)).to_contain_text("#include")
    await write(page, "// also mine")
    await prepare(page)
    await box(page, "Standard input").fill("kept")
    await page.get_by_role("tab", name="Grade").click()
    await write(page, "# my solution")
    await page.get_by_label("Function name").fill("pair")
    await choose(page, "javascript")
    await expect(editor(page)).to_contain_text("pair(nums, target)")
    await box(case(page, 1), "nums").fill("[1, 2")
    await button(page, "Remove case 3").click()

    await page.reload()
    await expect(editor(page)).to_contain_text("pair(nums, target)")
    await expect(box(case(page, 1), "nums")).to_have_value("[1, 2")
    await expect(case(page, 3)).to_have_count(0)
    await choose(page, "python")
    await expect(editor(page)).to_have_text("# my solution")
    await button(page, "Starter code").click()
    await expect(editor(page)).to_contain_text("def pair(")
    await editor(page).press("ControlOrMeta+z")
    await expect(editor(page)).to_have_text("# my solution")
    await page.get_by_role("tab", name="Run").click()
    await expect(editor(page)).to_have_text("// also mine")
    await expect(box(page, "Standard input")).to_have_value("kept")
    await choose(page, "71")
    await expect(editor(page)).to_have_text("print('mine')")


async def test_grading_hides_a_private_case_and_verifying_shows_it_with_the_findings(server, visit):
    page = await visit(f"{server.url}/#/grade")
    await button(page, "Verify").click()
    await expect(result(page)).to_contain_text("Ready for students")
    await box(case(page, 3), "Expected result").fill("[2, 0]")
    await page.keyboard.press("Control+Enter")
    private = result(page).get_by_role("row").last
    await expect(private).to_contain_text("3, privateWrong answerHidden from the student")
    await expect(result(page)).to_contain_text("Passed 2 of 3Score 0%")

    await case(page, 3).get_by_label("Public").check()
    await button(page, "Verify").click()
    await expect(result(page).get_by_role("listitem")).to_have_text([re.compile("Case 3: "), re.compile("private")])
    last_case = result(page).locator("tr:has(.value)").last
    await expect(last_case.locator(".value")).to_have_text(["nums = [-3, 8, 3] target = 0", "[2, 0]", "[0, 2]"])
    await page.get_by_label("Order of arrays").select_option("Any order")
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text("AcceptedPassed 3 of 3Score 100%")


@pytest.mark.all
async def test_cases_follow_the_signature_and_keep_every_digit(server, visit):
    page = await visit(f"{server.url}/#/grade")
    for number in (3, 2):
        await button(page, f"Remove case {number}").click()
    await button(page, "Remove parameter 1").click()
    await page.get_by_label("Name of parameter 1").fill("n")
    await expect(box(case(page, 1), "n")).to_have_value("10")
    await page.get_by_label("Type of parameter 1").fill("long")
    await page.get_by_label("Returns").fill("long[]")
    await button(page, "Add a parameter").click()
    await page.get_by_label("Type of parameter 2").fill("string")
    for name, text in {"n": str(BIG), "arg2": 'a "b"', "Expected result": f"[{BIG - 5}]"}.items():
        await box(case(page, 1), name).fill(text)
    await button(case(page, 1), "Edit as JSON").click()
    await expect(box(case(page, 1), "Input")).to_have_value(json.dumps({"n": BIG, "arg2": 'a "b"'}))
    await button(case(page, 1), "Edit as fields").click()
    await button(page, "Add a case").click()
    await expect(box(case(page, 2), "Expected result")).to_have_value("[]")

    await write(page, "def twoSum(n, text): return [n - len(text)]")
    await button(page, "Grade").click()
    first = [f'n = {BIG} arg2 = "a \\"b\\""', f"[{BIG - 5}]", f"[{BIG - 5}]"]
    await expect(result(page).locator(".value")).to_have_text([*first, 'n = 0 arg2 = ""', "[]", "[0]"])
    await expect(result(page)).to_contain_text("Passed 1 of 2")


@pytest.mark.all
async def test_a_mistake_in_raw_json_is_named_and_nothing_typed_is_lost(server, visit):
    page = await visit(f"{server.url}/#/grade")
    second = case(page, 2)
    await button(second, "Edit as JSON").click()
    for text, message in [
        ('{"nums": [1, 2,], "target": 3}', "The input is not JSON: "),
        ("[[1, 2], 3]", "The input must be a JSON object."),
        (
            '{"nums": [], "goal": 3}',
            'The input must have exactly the keys ["nums", "target"], and has ["nums", "goal"]',
        ),
    ]:
        await box(second, "Input").fill(text)
        await button(second, "Edit as fields").click()
        await expect(second.get_by_role("status")).to_contain_text(f"Fix this first. {message}")
        await page.keyboard.press("Control+Enter")
        await expect(result(page)).to_contain_text(f"Case 2: {message}")
        await expect(box(second, "Input")).to_have_value(text)
    await box(second, "Input").fill('\ufeff{"target": 3,\n "nums": [1, 2]}\n')
    await button(second, "Edit as fields").click()
    await expect(box(second, "nums")).to_have_value("[1, 2]")


@pytest.mark.all
async def test_the_keyboard_alone_reaches_every_view_and_gets_out_of_the_editor(server, visit):
    page = await visit(server.url)
    await write(page, "x")
    for keys, focused, source in [
        (["Home", "Tab"], editor(page), "    x"),
        (["Escape", "Tab"], page.get_by_role("radio", name="Terminal"), "    x"),
        (["Shift+Tab", "Shift+Tab"], button(page, "Run"), "    x"),
        (["Shift+Tab"] * 4, page.get_by_role("tab", name="Run"), "    x"),
    ]:
        for key in keys:
            await page.keyboard.press(key)
        await expect(focused).to_be_focused()
        assert await editor(page).text_content() == source
    for key, name in [("ArrowRight", "Grade"), ("End", "Server"), ("ArrowRight", "Run")]:
        await page.keyboard.press(key)
        await expect(page.get_by_role("tab", name=name, selected=True)).to_be_focused()
        await expect(page.get_by_role("tabpanel")).to_have_accessible_name(name)


@pytest.mark.all
async def test_each_view_fits_a_phone_and_follows_dark_mode(server, visit):
    page = await visit(server.url)
    await page.set_viewport_size({"width": 340, "height": 700})
    await write(page, f"print('{'wide' * 200}')")
    for name, shown in [("Run", "widewide"), ("Grade", "Passed"), ("Server", "Latency")]:
        await page.get_by_role("tab", name=name).click()
        await page.keyboard.press("Control+Enter")
        await expect(
            page.locator("#terminal:visible, #grade-result:visible, #figures:visible + .plots")
        ).to_contain_text(shown)
        assert await page.evaluate("document.documentElement.scrollWidth") == 340, name
    for scheme, colour in [("light", "rgb(243, 245, 246)"), ("dark", "rgb(15, 20, 23)")]:
        await page.emulate_media(color_scheme=scheme)
        await expect(page.locator("body")).to_have_css("background-color", colour)


@pytest.mark.all
async def test_the_page_asks_for_each_key_and_a_copied_command_holds_none(keyed, visit, tmp_path):
    page = await visit(keyed.url)
    dialog = page.get_by_role("dialog")
    await button(dialog, "Cancel").click()
    await expect(page.locator("#notice")).to_contain_text("This server needs a key")
    await button(page, "Try again").click()
    await give_key(page, "wrong")
    await expect(dialog).to_contain_text("The key was refused")
    await give_key(page, "judge0-key")
    await prepare(page)
    await editor(page).press("Control+Enter")
    await expect(result(page)).to_contain_text("Hello, world!")

    await page.get_by_role("tab", name="Grade").click()
    await button(page, "Grade").click()
    await expect(dialog).to_contain_text("server's API_KEY")
    await give_key(page, "faber-clé")
    await expect(result(page)).to_contain_text("Accepted")
    command, reply = await run_copied_command(page, tmp_path, JUDGEPORT_KEY="faber-clé")
    assert (reply["verdict"], "faber-clé" in command) == ("accepted", False)

    await page.reload()
    await page.get_by_role("tab", name="Server").click()
    await expect(page.get_by_role("link", name="exam")).to_have_attribute("href", "classes/exam/")


@pytest.mark.all
async def test_a_class_has_a_page_of_its_own_whose_plots_follow_its_work(keyed, visit):
    page = await visit(f"{keyed.url}/classes/exam/")
    await give_key(page, "exam-key")
    await editor(page).press("Control+Enter")
    await greet(page)
    await prepare(page)
    await editor(page).press("Control+Enter")
    await expect(result(page)).to_contain_text("Hello, world!")  # though this class forbids wait=true

    await page.get_by_role("tab", name="Server").click()
    await expect(page.locator("#classes tbody td")).to_have_text(["exam", "7", "0", "0", "0"])
    latency = page.get_by_role("figure", name="Latency")
    await expect(latency).to_contain_text(re.compile(r"Median \D"))
    await button(page, "Send 20 submissions").click()
    counts = ["Accepted13", "Wrong Answer4", "Runtime Error (NZEC)4"]
    await expect(page.locator("#verdicts tbody tr")).to_have_text(counts)
    await expect(latency).to_contain_text(re.compile(r"Median [1-9]"))
    await expect(page.locator("#plots path.good.dots")).to_have_attribute("d", re.compile(r"^M[\d. ]+h0"))


async def test_the_pages_tables_and_arithmetic_are_right(server, visit):
    page = await visit(server.url)
    known = await page.evaluate("import('/playground/languages.js').then((module) => module.KNOWN)")
    assert {row[2] for row in known if row[2:]} == {path.parent.name for path in RESOLVERS.glob("*/function.toml")}
    extra = await page.evaluate("import('/playground/languages.js').then((module) => module.EXTRA_KEYS)")
    assert extra == {str(max(each.extra_ids)): key for key, each in LANGUAGES.items() if not each.ids}
    modes = await page.evaluate("import('/playground/vendor/codemirror.js').then(Object.keys)")
    assert {row[1] for row in known} <= {*modes, None}

    quantile = "async (args) => (await import('/playground/server/metrics.js')).quantile(new Map(args[0]), args[1])"
    for counts, share, seconds in [
        ([2, 6, 8], 0.5, 1),
        ([4, 4, 4], 0.25, 0),
        ([0, 1, 9], 0.95, 3),
        ([0] * 3, 1, None),
    ]:
        buckets = [[bound, count] for bound, count in zip(["1.0", "3.0", "+Inf"], counts, strict=True)]
        assert await page.evaluate(quantile, [buckets, share]) == pytest.approx(seconds)
