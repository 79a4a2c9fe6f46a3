"""The Server view, beside a load test and through an outage."""

import asyncio
import json
import re
import signal
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.playground.controls import button
from tests.support.server import JUDGEPORT

pytestmark = pytest.mark.all


async def test_its_figures_agree_with_a_load_tests_and_it_shows_each_state_truly(serve, visit, tmp_path):
    server = await serve(MAX_QUEUE_SIZE=2)
    page = await visit(f"{server.url}/#/server")
    state, figures = page.locator("#server-state"), page.locator("#figures")
    await expect(state).to_have_text("Up")
    arguments = ("load", server.url, "--concurrency", "64", "--seconds", "0.5")
    await (await asyncio.create_subprocess_exec(JUDGEPORT, *arguments, cwd=tmp_path)).wait()
    report = json.loads((tmp_path / "load.json").read_text())
    right, refused = report["counts"]["right"], report["counts"]["refused"]
    await expect(figures).to_contain_text(f"Jobs ended {right}Requests refused {refused}Median")
    await expect(page.locator("#refusals tbody tr")).to_have_text(f"queue full{refused}")
    median = re.search(r"Median ([\d.]+) (m?)s", await figures.text_content())
    shown_ms = float(median[1]) * (1 if median[2] else 1000)
    logged_ms = sorted(job["total_ms"] for job in server.events("job"))[(right - 1) // 2]
    assert 0.77 * logged_ms < shown_ms < 1.02 * min(logged_ms, report["latency_ms"]["p50"])

    server.process.send_signal(signal.SIGSTOP)
    try:
        await expect(state).to_have_text("Not answering")
    finally:
        server.process.send_signal(signal.SIGCONT)
    await server.stop()
    await expect(state).to_have_text("Down")
    await button(page, "Send 20 submissions").click()
    await expect(page.get_by_text("cannot be reached")).to_have_count(2)
    server.environment["PORT"] = str(urlsplit(server.url).port)
    await server.start()
    await expect(state).to_have_text("Up")
    await expect(page.get_by_text("cannot be reached")).to_have_count(0)
    slots = page.get_by_role("figure", name="Slots")
    await expect(slots.locator("path.outage")).to_have_attribute("d", re.compile("Z"))
    await expect(slots.locator("path.muted").first).to_have_attribute("d", re.compile("^M[^M]+M[^M]+$"))
