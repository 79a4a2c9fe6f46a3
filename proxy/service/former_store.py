"""The SQLite store that a server had before it was given a DATABASE_URL."""

import shlex
from pathlib import Path

import structlog

from proxy.store import copying
from proxy.store.database import Database

log = structlog.get_logger()


async def warn_of_work_in(directory: Path, database: Database) -> None:
    if count := await database.scan(lambda connection: copying.count_left_behind(directory, connection)):
        log.error(
            "work_left_in_sqlite",
            cause=f"{count:,} submissions in {directory} have yet to run or to be called back, "
            "and with DATABASE_URL set they never will.",
            remedy=f"Run `judgeport db copy --data-dir {shlex.quote(str(directory))}`, or remove that directory.",
        )
