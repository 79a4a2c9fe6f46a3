"""One load test, from what was asked for to its report."""

import asyncio
import random
import re
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from functools import partial

import aiohttp
from msgspec import Struct
from yarl import URL

from contracts.errors import SetupError
from proxy.clients.load import course, dialects
from proxy.clients.load.driver import Driver
from proxy.clients.load.report import Report, counts_of, report_of
from proxy.clients.load.scenarios import SCENARIOS

COURSE = "course"
CONNECT_SECONDS = 10
APIS = {
    "judge0": ((), dialects.through_judge0),
    "faber": (("/api/v1",), dialects.through_faber),
    "piston": (("/api/v2", "/api/v2/piston"), dialects.through_piston),
    "sandboxfusion": (("/run_code",), dialects.through_sandboxfusion),
}
"""The endings by which a URL is known for each, and the way to send it a job."""


class Load(Struct, frozen=True):
    url: str
    scenario: str
    api: str | None
    key: str | None
    concurrency: int | None
    rate: float | None
    seconds: float
    submissions: int
    timeout: float | None


def _without_key(url: str) -> str:
    return re.sub(r"(?<!/)/key/[^/]+", "/key/KEY", str(URL(url).with_user(None)))


def _session(key: str | None, is_judge0: bool) -> aiohttp.ClientSession:
    headers = {"X-Auth-Token": key or ""} if is_judge0 else {"Authorization": f"Bearer {key}"}
    connector, no_timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout()
    return aiohttp.ClientSession(connector=connector, headers=headers if key else {}, timeout=no_timeout)


async def _check_reach(url: URL) -> None:
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            (await asyncio.open_connection(url.raw_host, url.port))[1].close()
    except (OSError, UnicodeError) as error:
        cause = str(error) or f"no answer in {CONNECT_SECONDS} s"
        raise SetupError(f"Cannot connect to port {url.port} of {url.raw_host}: {cause}") from None


class Run:
    """It outlives its coroutine, so that one which is cancelled still has a report."""

    def __init__(self, load: Load, show: Callable[[dict[str, int]], None]) -> None:
        self._load = load
        self._show = show
        self.report: Callable[[], Report] | None = None
        """There is one if any sending began."""

    async def perform(self) -> None:
        await _check_reach(URL(self._load.url))
        await (self._course() if self._load.scenario == COURSE else self._drive())

    async def _watch(self, title: str, driver: Driver, work: Coroutine[None, None, None], least_s: float = 0) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                sending = group.create_task(work)
                while (await asyncio.wait([sending], timeout=1))[1]:
                    self._show(counts_of(driver.samples))
        except BaseException:
            self.report = partial(report_of, title, driver.samples, driver.elapsed_s(), unanswered=driver.under_way)
            raise
        self.report = partial(report_of, title, driver.samples, max(driver.elapsed_s(), least_s))

    async def _drive(self) -> None:
        load, url = self._load, self._load.url.rstrip("/")
        api = load.api or next((name for name, (endings, _) in APIS.items() if url.endswith(endings)), "judge0")
        endings, send = APIS[api]
        url = (url if url.endswith(endings) else url + "".join(endings[:1])).removesuffix("/run_code")
        clients, next_job = load.concurrency or 4, partial(SCENARIOS[load.scenario], random.Random())
        pace = f"{load.rate:g} a second" if load.rate else f"{clients} at once"
        title = f"{load.scenario} through {api} at {_without_key(url)}, {pace}"
        async with _session(load.key, api == "judge0") as http:
            driver = Driver(next_job, partial(send, http, url), load.timeout or 120)
            work = (
                driver.at_rate(load.rate, load.seconds) if load.rate else driver.at_concurrency(clients, load.seconds)
            )
            await self._watch(title, driver, work, load.seconds)

    async def _course(self) -> None:
        load, chance = self._load, random.Random()
        base, as_batches = load.url.rstrip("/").removesuffix("/api/v1"), load.api == "judge0"
        cases = course.cases_of(chance)
        jobs, problem = course.submissions_of(cases, load.submissions, chance), course.problem_of(cases)
        send = dialects.through_judge0 if as_batches else dialects.to_problem
        way, users = "as Judge0 batches" if as_batches else "to a stored problem", len({job.user for job in jobs})
        title = f"course {way} at {_without_key(base)}, {len(jobs)} at once from {users} users"
        async with (
            _session(load.key, as_batches) as http,
            nullcontext(base) if as_batches else dialects.stored(http, f"{base}/api/v1", problem) as url,
        ):
            driver = Driver(iter(jobs).__next__, partial(send, http, url), load.timeout or 900)
            await self._watch(title, driver, driver.at_once(len(jobs)))
