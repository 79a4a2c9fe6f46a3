import asyncio
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

from proxy.sandbox.docker import connect
from tests.support.languages import LANGUAGES
from tests.support.postgresql import PostgreSQL
from tests.support.server import Server

pytest.register_assert_rewrite(
    "tests.grading.client", "tests.problems.client", "tests.sandbox.inspector", "tests.sandbox.tasks"
)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:  # a file's tests stay together, but each language and sandbox mode may go elsewhere
        params = item.callspec.params if hasattr(item, "callspec") else {}
        language = params["key"] if params.get("key") in [*LANGUAGES] else ""
        group = params["mode"] if item.path.parent.name == "sandbox" and "mode" in params else item.path.stem
        item.add_marker(pytest.mark.xdist_group(f"{group}{language}"))
    for mark in ("all", "deployment", "guest"):
        if not config.getoption(f"--{mark}"):
            config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(mark)])
            items[:] = [item for item in items if not item.get_closest_marker(mark)]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are slow or need more than core")
    parser.addoption("--deployment", action="store_true", help="also run the tests of what is deployed around it")
    parser.addoption("--guest", action="store_true", help="also run the tests that change the engine's machine")
    parser.addoption("--emulated", action="store_true", help="the engine is under emulation, and so is slow")


@pytest.fixture(scope="session")
async def server(tmp_path_factory):
    """A server with the default settings, shared by all tests."""
    server = Server(tmp_path_factory.mktemp("server"))
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.fixture
async def serve(tmp_path_factory):
    """Starts a server of the test's own: `await serve(MEMORY_MAX="64M")`."""
    started = []

    async def start(*arguments, **values):
        started.append(Server(tmp_path_factory.mktemp("server"), *arguments, **values))
        return await started[-1].start()

    yield start
    await asyncio.gather(*(server.stop() for server in started))


@pytest.fixture(scope="session")
async def docker():
    async with connect() as client:
        yield client


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.all)])
def each_database(request):
    """Settings for an empty store, on each database in turn."""
    return {} if request.param == "sqlite" else {"DATABASE_URL": request.getfixturevalue("postgresql").new_database()}


@pytest.fixture
def serve_on_each(serve, each_database):
    """Like `serve`, for a test of the store or the queue."""
    return partial(serve, **each_database)
