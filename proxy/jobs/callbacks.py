"""Telling a frontend that its job has finished: a PUT, tried again with back-off, across restarts."""

import asyncio
import hmac
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress

import aiohttp
import structlog

from contracts.errors import StoreUnavailableError
from contracts.plan import MIB
from proxy.concurrency.line import Line
from proxy.jobs.kinds import Kind
from proxy.jobs.targets import Targets, receiver_of, url_as_sent
from proxy.settings.judge0 import Judge0Settings
from proxy.store.jobs import PENDING, STORE_RETRY_SECONDS, JobStore, Owed

log = structlog.get_logger()

SIGNATURE_HEADER = "X-Judgeport-Signature"
AT_ONCE = 128
"""A callback counts once more for each MiB of its body."""
LONGEST_PAUSE_SECONDS = 3600


def pause_after(tries: int) -> float:
    return float(min(4 ** min(tries - 1, 10), LONGEST_PAUSE_SECONDS))


class Callbacks:
    def __init__(self, store: JobStore, kinds: Mapping[str, Kind], settings: Judge0Settings) -> None:
        self.targets = Targets(settings.allow_callback_hosts)
        self._store = store
        self._kinds = kinds
        self._settings = settings
        # A receiver gets no more turns than are left for the others, so one that hangs delays none of them.
        self._turns = Line(lambda held, _: held[0] + held[1] < AT_ONCE)
        self._owed: dict[str, asyncio.Task[None]] = {}
        self._sending: set[str] = set()
        self._stopping = False
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> "Callbacks":
        self._trusting = await self._session(aiohttp.TCPConnector(limit=0))
        self._guarded = await self._session(aiohttp.TCPConnector(limit=0, socket_factory=self.targets.open_socket))
        return self

    async def _session(self, connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
        timeout = aiohttp.ClientTimeout(total=self._settings.callbacks_timeout)
        session = aiohttp.ClientSession(connector=connector, timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())
        return await self._stack.enter_async_context(session)

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
        await self._stack.aclose()

    async def stop(self) -> None:
        """One that is being sent gets its answer, and its note in the store, so that it is not sent again."""
        self._stopping = True
        for token in self._owed.keys() - self._sending:
            self._owed[token].cancel()
        await asyncio.gather(*self._owed.values(), return_exceptions=True)

    def owe(self, *callbacks: Owed) -> None:
        for owed in callbacks:
            if owed.token not in self._owed and not self._stopping:
                self._owed[owed.token] = asyncio.create_task(self._persist(owed), name=owed.token)
                self._owed[owed.token].add_done_callback(lambda task: self._owed.pop(task.get_name()))

    async def _persist(self, owed: Owed) -> None:
        tries, due_at = owed.tries, owed.due_at
        while due_at is not None and not self._stopping:
            await asyncio.sleep(due_at - time.time())
            try:
                due_at = await self.try_once(owed, tries + 1)
                tries += 1
            except StoreUnavailableError:  # nothing was sent, so it is not a try
                due_at = time.time() + STORE_RETRY_SECONDS
            finally:
                self._sending.discard(owed.token)

    async def try_once(self, owed: Owed, tries: int) -> float | None:
        """Returns when to try again, if at all."""
        weight = 1
        while True:
            turn = await self._turns.wait([receiver_of(owed.url)], weight)
            try:
                if not (body := await self._kinds[owed.kind].notice(owed.token)):
                    return None
                if (weight := 1 + len(body) // MIB) <= turn.held:
                    self._sending.add(owed.token)
                    failure = await self._put(owed.url, body)
                    break
                del body  # it is made again in a turn of its size
            finally:
                self._turns.leave(turn)
        due_at = time.time() + pause_after(tries) if failure and tries < self._settings.callbacks_max_tries else None
        if failure:
            log.warning("callback_failed", tries=tries, cause=failure)
        status = PENDING if due_at else f"failed: {failure}" if failure else "delivered"
        await self._note(owed.token, status, tries, due_at)
        return due_at

    async def _note(self, token: str, status: str, tries: int, due_at: float | None) -> None:
        """With a full disk the note waits for room, so that what was delivered is not sent again."""
        while True:
            with suppress(StoreUnavailableError):
                return await self._store.note_callback(token, status, tries, due_at)
            if self._stopping:
                return None
            await asyncio.sleep(STORE_RETRY_SECONDS)

    async def _put(self, callback_url: str, body: bytes) -> str | None:
        """Why it was not delivered, if it was not. The URL is left out of that: it may hold a secret."""
        headers = {"Content-Type": "application/json"}
        if secret := self._settings.callback_secret:
            headers[SIGNATURE_HEADER] = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
        try:
            url = url_as_sent(callback_url)
            session = self._trusting if self.targets.trusts(url) else self._guarded
            async with session.put(url, data=body, headers=headers, allow_redirects=False) as reply:
                return None if 200 <= reply.status < 300 else f"HTTP {reply.status}"
        except aiohttp.ClientConnectorError as error:
            return f"no connection: {error.os_error.strerror or type(error.os_error).__name__}"
        except TimeoutError:
            return "no answer within CALLBACKS_TIMEOUT"
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return type(error).__name__
