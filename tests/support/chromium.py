"""A real browser, for the tests of a page."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

PATIENCE_MS = 60_000
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE_MS)


@asynccontextmanager
async def launched():
    path = shutil.which("chromium")
    assert path, "This test needs chromium on PATH. scripts/test installs it."
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


def watched(page):
    """A list that gets whatever the page throws, and each breach of its own security policy."""
    faults = []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    return faults


@asynccontextmanager
async def page_in(browser, **options):
    """A page with storage of its own. The test fails if `watched` finds a fault in it."""
    async with await browser.new_page(**options) as page:
        faults = watched(page)
        yield page
    assert not faults
