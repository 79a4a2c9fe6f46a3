import pytest

from tests.support.server import Server

SMALL = {
    "MAX_CONCURRENCY": 1,
    "MAX_PARALLEL_TASKS": 1,
    "GRADE_QUEUE_SIZE": 1,
    "GRADE_BODY_LIMIT_BYTES": "1M",
    "CPU_TIME_LIMIT_SECS": 1,
    "WALL_TIMEOUT_MS": 600_000,
    "OVERALL_TIMEOUT_MS": 600_000,
    "MEMORY_MAX": "64M",
    "OUTPUT_LIMIT_BYTES": 10_000,
    "REQUEST_OUTPUT_LIMIT_BYTES": 10_000,
    "STEP_CACHE_MAX_BYTES": 0,
}


@pytest.fixture(scope="session")
async def small(tmp_path_factory):
    """A server with one slot, no cache, and limits that are quick to reach, bar that on wall time."""
    server = Server(tmp_path_factory.mktemp("server"), **SMALL)
    try:
        yield await server.start()
    finally:
        await server.stop()
