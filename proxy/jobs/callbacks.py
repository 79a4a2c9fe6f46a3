"""Telling a frontend that its submission has finished: a PUT, tried again with back-off, across restarts."""

import asyncio
import hmac
import time
from contextlib import AsyncExitStack, suppress

import aiohttp
import msgspec
import structlog

from contracts.errors import StoreUnavailableError
from proxy.jobs.targets import Targets, url_as_sent
from proxy.judge0 import fields
from proxy.settings.judge0 import Judge0Settings
from proxy.store.submissions import PENDING, STORE_RETRY_SECONDS, Parts, SubmissionStore

log = structlog.get_logger()

SIGNATURE_HEADER = "X-Judgeport-Signature"
AT_ONCE = 64
LONGEST_PAUSE_SECONDS = 3600


def pause_after(tries: int) -> float:
    return float(min(4 ** min(tries - 1, 10), LONGEST_PAUSE_SECONDS))


class Callbacks:
    def __init__(self, store: SubmissionStore, settings: Judge0Settings) -> None:
        self.targets = Targets(settings.allow_callback_hosts)
        self._store = store
        self._settings = settings
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._owed: dict[str, asyncio.Task[None]] = {}
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> "Callbacks":
        self._trusting = await self._session(aiohttp.TCPConnector())
        self._guarded = await self._session(aiohttp.TCPConnector(socket_factory=self.targets.open_socket))
        return self

    async def _session(self, connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
        timeout = aiohttp.ClientTimeout(total=self._settings.callbacks_timeout)
        session = aiohttp.ClientSession(connector=connector, timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())
        return await self._stack.enter_async_context(session)

    async def __aexit__(self, *_: object) -> None:
        for task in self._owed.values():
            task.cancel()
        await asyncio.gather(*self._owed.values(), return_exceptions=True)
        await self._stack.aclose()

    async def resume(self) -> None:
        """Takes up the callbacks that an earlier server still owed."""
        for token, tries, due_at in await self._store.callbacks_due():
            self.owe(token, tries, due_at)

    def owe(self, token: str, tries: int = 0, due_at: float = 0) -> None:
        if token not in self._owed:
            self._owed[token] = asyncio.create_task(self._persist(token, tries, due_at))
            self._owed[token].add_done_callback(lambda _: self._owed.pop(token))

    async def _persist(self, token: str, tries: int, due_at: float | None) -> None:
        while due_at is not None:
            await asyncio.sleep(due_at - time.time())
            try:
                due_at = await self.try_once(token, tries + 1)
                tries += 1
            except StoreUnavailableError:  # nothing was sent, so it is not a try
                due_at = time.time() + STORE_RETRY_SECONDS

    async def try_once(self, token: str, tries: int) -> float | None:
        """Returns when to try again, if at all."""
        async with self._turns:
            record = (await self._store.find([token], Parts(submission=True))).get(token)
            if not (record and record.submission and record.submission.callback_url):
                return None
            body = msgspec.json.encode(fields.show(record, fields.DEFAULT, encoded=True))
            failure = await self._put(record.submission.callback_url, body)
        due_at = time.time() + pause_after(tries) if failure and tries < self._settings.callbacks_max_tries else None
        if failure:
            log.warning("callback_failed", tries=tries, cause=failure)
        status = PENDING if due_at else f"failed: {failure}" if failure else "delivered"
        await self._note(token, status, tries, due_at)
        return due_at

    async def _note(self, token: str, status: str, tries: int, due_at: float | None) -> None:
        """With a full disk the note waits for room, so that what was delivered is not sent again."""
        while True:
            with suppress(StoreUnavailableError):
                return await self._store.note_callback(token, status, tries, due_at)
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
