"""Running procrastinate's worker, and stopping it without abandoning its jobs."""

import asyncio

from procrastinate import App
from procrastinate.worker import Worker

from proxy.store import jobs

GIVING_BACK_SECONDS = 2
"""After the shutdown timeout, for the jobs that were cut short. Any that are left wait to be found stalled."""


class JobTaker:
    def __init__(self, app: App, concurrency: int, shutdown_seconds: float) -> None:
        self._app = app
        self._concurrency = concurrency
        self._shutdown_seconds = shutdown_seconds
        self._worker: Worker | None = None
        self._work: asyncio.Task[None] | None = None

    async def take(self, queues: list[str], until: asyncio.Event) -> None:
        """If it is cancelled, the jobs under way go on, and `drain` waits for them."""
        worker = self._worker = Worker(
            self._app,
            queues=queues,
            concurrency=self._concurrency,
            delete_jobs="always",
            fetch_job_polling_interval=1,
            update_heartbeat_interval=jobs.BEAT_SECONDS,
            stalled_worker_timeout=jobs.SILENT_SECONDS,
            shutdown_graceful_timeout=self._shutdown_seconds,
            install_signal_handlers=False,
        )
        work = self._work = asyncio.create_task(worker.run())  # type: ignore[no-untyped-call]
        end = asyncio.create_task(until.wait())
        try:
            await asyncio.wait([work, end], return_when=asyncio.FIRST_COMPLETED)
        finally:
            end.cancel()
            # A cancellation may be dropped, and at a second one it would abandon its jobs.
            work.cancel()
            worker.stop()  # type: ignore[no-untyped-call]
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()

    async def beat(self) -> None:
        """The worker's own heartbeat ends as soon as it starts to drain."""
        if self._worker and self._worker.worker_id and self._work and self._work.cancelling():
            await self._app.job_manager.update_heartbeat(self._worker.worker_id)

    async def drain(self) -> None:
        if self._work:
            await asyncio.wait([self._work], timeout=self._shutdown_seconds + GIVING_BACK_SECONDS)

    async def close(self) -> None:
        await self._app.close_async()  # which ends any wait for a database that is down
        if self._work:
            await asyncio.gather(self._work, return_exceptions=True)
