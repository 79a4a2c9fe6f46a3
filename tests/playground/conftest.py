import pytest

from tests.support.chromium import launched, watched
from tests.support.server import configured

CONFIG = """
API_KEY = "faber-clé"
AUTHN_TOKEN = "judge0-key"
AUTHN_HEADER = "X-Other"

[classes.exam]
API_KEY = "exam-key"
AUTHN_TOKEN = "exam-key"
ENABLE_WAIT_RESULT = false
AUTHOR_KEY = "teacher"
MAX_CONCURRENCY = 7
MAX_PARALLEL_TASKS = 7
"""


@pytest.fixture(scope="session")
async def chromium():
    async with launched() as browser:
        yield browser


@pytest.fixture(scope="session")
async def tab(chromium):
    """One page for all the tests, as each new one costs a process, with a list of what has gone wrong in it."""
    page = await (await chromium.new_context(permissions=["clipboard-read", "clipboard-write"])).new_page()
    return page, watched(page)


@pytest.fixture(scope="module")
async def keyed(tmp_path_factory):
    """A key for each dialect, and a class with one key for both."""
    async with configured(tmp_path_factory.mktemp("keyed"), CONFIG) as server:
        yield server


@pytest.fixture
async def visit(tab):
    """Opens a URL with nothing stored. The test fails if the page throws, or breaks its own security policy."""
    page, faults = tab

    async def open_at(url):
        await page.goto(url)
        return page

    await page.set_viewport_size({"width": 1280, "height": 1000})
    faults.clear()
    yield open_at
    await page.goto(page.url.partition("#")[0] + "playground/icon.svg")  # of the same origin, with no script to save
    await page.evaluate("localStorage.clear(), sessionStorage.clear()")
    assert not faults
