"""The page's main flows in another browser, and behind the nginx of deploy/."""

import re
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.playground.controls import answer, box, button, editor, give_key, prepare, result, show
from tests.problems.client import zip_of
from tests.support.chromium import page_in
from tests.support.nginx import nginx

pytestmark = pytest.mark.deployment

SLOW_ON_THE_LAST = "import time; n = int(input()); time.sleep(2 * (n == 3)); print(n + 1)"


async def use(page, url, name, directory):
    await page.goto(f"{url}/classes/exam")
    await give_key(page, "exam-key")
    await button(page, "Run").click()
    await answer(page, "Name?", "Ada\n")
    await answer(page, "numbers?", "40 2\n")
    await expect(result(page)).to_contain_text("Finished")
    await prepare(page)
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("The sum is 42")

    await show(page, "Grade")
    await button(page, "Grade").click()
    await expect(result(page)).to_contain_text("AcceptedPassed 3 of 3")
    await box(page, "Id").fill(f"{name}-function")
    await box(page, "Statement, in Markdown").fill("Find *two* of $n$.")
    await button(page, "Save to the server").click()
    await give_key(page, "teacher")
    await page.get_by_role("link", name="Solve it").click()
    await expect(page.locator(".statement").locator("em, math")).to_have_text(["two", "n"])
    await expect(editor(page)).to_contain_text("def twoSum(")

    await show(page, "Author")
    package = directory / f"{name}.zip"
    package.write_bytes(zip_of({"1.in": "1", "1.ans": "2", "2.in": "3", "2.ans": "4"}))
    await page.locator("#package-file").set_input_files(package)
    await expect(page.locator("#upload-result")).to_contain_text("revision 1")
    await page.get_by_role("link", name="Open it as a student").click()
    await expect(editor(page)).to_contain_text("import sys")
    await editor(page).press("ControlOrMeta+a")
    await page.keyboard.type(SLOW_ON_THE_LAST)
    await button(page, "Submit").click()
    await expect(result(page)).to_contain_text(re.compile("1 case so far….*Accepted"))
    await expect(result(page)).to_contain_text("AcceptedPassed 2 of 2")
    await show(page, "Author")
    await expect(page.locator("#marks")).to_contain_text("No nameAccepted100%")
    await show(page, "Server")
    await expect(page.locator("#server-state")).to_have_text("Up")


async def test_in_firefox(keyed, tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "This test needs firefox-esr on PATH. scripts/test --deployment installs it."
    # This channel speaks WebDriver BiDi, and so drives a Firefox that Playwright has not patched.
    async with (
        async_playwright() as playwright,
        await playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser,
        page_in(browser) as page,
    ):
        await use(page, keyed.url, "firefox", tmp_path)


async def test_behind_nginx(keyed, chromium, tmp_path):
    async with nginx(tmp_path, keyed.url) as front, page_in(chromium, ignore_https_errors=True) as page:
        await use(page, front.url, "nginx", tmp_path)
