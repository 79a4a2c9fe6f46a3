"""Short ways to find the page's parts, and to use them."""

import asyncio
import json
import os

from playwright.async_api import expect

MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def box(within, name):
    return within.get_by_role("textbox", name=name, exact=True)


def case(page, number):
    return page.get_by_role("group", name=f"Case {number}", exact=True)


def editor(page):
    return box(page, "Source code")


def result(page):
    return page.locator(".result:visible")


async def write(page, source):
    await editor(page).press("ControlOrMeta+a")
    await page.keyboard.insert_text(source)


async def choose(page, language):
    await page.get_by_role("combobox", name="Language").select_option(language)


def screen(page):
    return page.locator("#terminal .xterm-rows")


async def prepare(page):
    await page.get_by_role("radio", name="Prepared input").check()


async def answer(page, prompt, text):
    await expect(screen(page)).to_contain_text(prompt)
    await page.keyboard.type(text)


async def greet(page):
    await answer(page, "Name?", "world\n")
    await expect(screen(page)).to_contain_text("Hello, world!")
    await button(page, "Stop").click()


async def give_key(page, key):
    await page.get_by_label("Key", exact=True).fill(key)
    await page.keyboard.press("Enter")


async def run_copied_command(page, directory, **variables):
    await button(page, "Copy as curl").click()
    await expect(page.get_by_text("Copied", exact=True).filter(visible=True)).to_be_visible()
    command = await page.evaluate("navigator.clipboard.readText()")
    pipe = asyncio.subprocess.PIPE
    shell = await asyncio.create_subprocess_exec(
        "sh", stdin=pipe, stdout=pipe, stderr=pipe, cwd=directory, env=os.environ | variables
    )
    stdout, stderr = await shell.communicate(command.encode())
    assert shell.returncode == 0, stderr
    return command, json.loads(stdout)


async def show(page, view):
    await page.get_by_role("tab", name=view).click()


async def downloaded(page, pressed):
    async with page.expect_download() as started:
        await pressed.click()
    return (await (await started.value).path()).read_bytes()
