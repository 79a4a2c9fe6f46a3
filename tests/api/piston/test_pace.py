"""How live runs share the event loop."""

from contextlib import ExitStack

import pytest

from proxy.jobs.live import LiveRuns
from proxy.settings import load


@pytest.fixture
def flooded():
    """A hundred runs, which have counted messages for the next 100 seconds."""
    live = LiveRuns(load())
    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(live.place())
            live.wait_seconds(5000, 0)
        yield live


def test_a_typist_does_not_wait_for_floods(flooded):
    assert flooded.wait_seconds(16, 1) == 0


def test_a_flood_gets_its_share_and_no_more(flooded):
    assert flooded.wait_seconds(25, 0.25) == pytest.approx(0.75)
