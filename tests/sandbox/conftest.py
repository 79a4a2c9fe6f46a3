import secrets

import pytest

from contracts.plan import CORE_IMAGE
from proxy.languages.loader import load_toolchains
from proxy.sandbox.contained.pool import ContainedPool
from proxy.sandbox.container import Housing
from proxy.sandbox.data import DataUse
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.warm.container import Capacity
from proxy.sandbox.warm.pool import WarmPool
from tests.sandbox.inspector import Inspector
from tests.sandbox.tasks import MIB, SOURCES, Program
from tests.support.server import Server

EMULATION_SLOWDOWN = 20


@pytest.fixture(scope="session")
def slowdown(pytestconfig):
    return EMULATION_SLOWDOWN if pytestconfig.getoption("--emulated") else 1


@pytest.fixture(scope="session", params=["warm", pytest.param("container", marks=pytest.mark.all)])
def mode(request):
    return request.param


def pytest_collection_modifyitems(config, items):
    """What `only_in` leaves out of a mode is listed in docs/operations.md."""

    def wanted(item):
        marker = item.get_closest_marker("only_in")
        return not marker or "mode" not in item.fixturenames or item.callspec.params["mode"] in marker.args

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


async def running(directory, **values):
    server = Server(directory, **values)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.fixture(scope="session")
async def server(tmp_path_factory, slowdown, mode):
    """Time limits that no test meets, and the default for every other limit.

    It is not the server that other folders share, because these tests kill its container."""
    seconds = 60 * slowdown
    limits = {"WALL_TIMEOUT_MS": seconds * 1000, "CPU_TIME_LIMIT_SECS": seconds, "OVERALL_TIMEOUT_MS": seconds * 3000}
    async for started in running(tmp_path_factory.mktemp("patient"), SANDBOX_MODE=mode, **limits):
        yield started


@pytest.fixture(scope="session")
async def timed_server(tmp_path_factory, slowdown, mode):
    """The default limits on a task's time. Its programs sleep or spin by the clock, which emulation does not slow."""
    values = {"OVERALL_TIMEOUT_MS": 180_000 * slowdown, "MAX_CONCURRENCY": 16}
    async for started in running(tmp_path_factory.mktemp("timed"), SANDBOX_MODE=mode, **values):
        yield started


@pytest.fixture(scope="session")
def inspector(docker, server, slowdown):
    return Inspector(docker, server, 60 * slowdown)


@pytest.fixture(scope="session")
async def images(docker):
    images = Images(docker, load_toolchains().recipes)
    await images.build(CORE_IMAGE, lambda line: None)
    return images


@pytest.fixture(scope="session")
def new_pool(docker, images, mode):
    """Makes a pool in the tests' own process."""
    capacity = Capacity(
        tasks=4,
        task_memory_bytes=256 * MIB,
        task_pids=32,
        workspace_bytes=64 * MIB,
        snapshot_bytes=0,
        data_bytes=4 * MIB,
    )
    kind, size = (WarmPool, capacity) if mode == "warm" else (ContainedPool, capacity.workspace_bytes)
    return lambda: kind(docker, images, Housing(secrets.token_hex(8), "runc"), size, DataUse())


@pytest.fixture
def unopened(new_pool):
    return new_pool()


@pytest.fixture(scope="session")
async def conduct(server):
    return await Program.compile(server, (SOURCES / "conduct.c").read_text())
