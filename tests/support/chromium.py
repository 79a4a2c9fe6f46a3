"""A real browser, for a test of a page."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@asynccontextmanager
async def chromium_page(**options):
    """The test fails if the page throws, or breaks its own security policy."""
    chromium, faults = shutil.which("chromium"), []
    assert chromium, "This test needs chromium on PATH. scripts/test installs it."
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        page = await browser.new_page(**options)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert not faults
