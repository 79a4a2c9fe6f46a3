import pytest

from tests.support.server import Server

TIGHT = {
    "MAX_CONCURRENCY": 3,
    "MAX_PARALLEL_TASKS": 4,
    "MAX_STEPS_PER_REQUEST": 5,
    "WALL_TIMEOUT_MS": 600_000,
    "OVERALL_TIMEOUT_MS": 600_000,
    "OUTPUT_LIMIT_BYTES": 1000,
    "REQUEST_OUTPUT_LIMIT_BYTES": 2500,
    "EXECUTE_BODY_LIMIT_BYTES": "2M",
    "UPLOAD_FILE_LIMIT_BYTES": "600K",
    "WORKSPACE_MAX_BYTES": "1M",
    "STEP_CACHE_MAX_BYTES": 0,
    "DEFAULT_SANDBOX_PROFILE": "native_v2",
    "ALLOWED_SANDBOX_PROFILES": "native_v2",
}


async def _shared(tmp_path_factory, values):
    server = Server(tmp_path_factory.mktemp("server"), **values)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.fixture(scope="session")
async def tight(tmp_path_factory):
    """A server with limits that are easy to reach, bar those on time, and with no cache."""
    async for server in _shared(tmp_path_factory, TIGHT):
        yield server


@pytest.fixture(scope="session")
async def keyed(tmp_path_factory):
    async for server in _shared(tmp_path_factory, {"API_KEY": "first-secret, second-secret"}):
        yield server
