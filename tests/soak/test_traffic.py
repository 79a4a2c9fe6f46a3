"""The soak's own checks: they pass on a sound server, and fail on a wrong verdict."""

import pytest

from scripts.soaks.traffic import SETTINGS, Traffic

pytestmark = pytest.mark.all


async def run(server, tasks):
    traffic = Traffic(server)
    await traffic.run(lambda: traffic.checked.total() + len(traffic.unserved) >= tasks, lambda line: None)
    return traffic


async def test_mixed_traffic_gets_the_verdicts_that_the_soak_expects(serve):
    traffic = await run(await serve(**SETTINGS), 200)
    assert traffic.wrong == traffic.unserved == []
    assert traffic.abusive >= 10


async def test_a_verdict_that_differs_is_noticed(serve):
    traffic = await run(await serve(**SETTINGS | {"OUTPUT_LIMIT_BYTES": 1}), 1)
    assert any("output_limit" in fault for fault in traffic.wrong)
