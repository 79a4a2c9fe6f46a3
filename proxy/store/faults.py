"""What a database's errors mean. The operator is told the cause, and callers only that there was one."""

import errno
import time

import sqlalchemy as sa
import structlog

from contracts.errors import StoreUnavailableError

log = structlog.get_logger()

FOR_CALLERS = "The database failed. The server's log has the cause."
REPEAT_SECONDS = 10
REMEDIES = {
    "store_damaged": "The store is damaged. Stop the server, and run `judgeport restore` with a backup.",
    "disk_full": "The disk is full. Free some of it, or delete submissions, as RETENTION_DAYS does.",
}
CODES = {
    "store_damaged": ("SQLITE_CORRUPT", "SQLITE_CORRUPT_INDEX", "SQLITE_NOTADB", "XX001", "XX002"),
    "disk_full": ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100", errno.ENOSPC, errno.EDQUOT),
}
"""SQLite's names, PostgreSQL's codes and the system's numbers."""


def _event_and_cause(error: BaseException) -> tuple[str, str]:
    error = error.orig if isinstance(error, sa.exc.DBAPIError) and error.orig else error
    own = {getattr(error, name, None) for name in ("sqlite_errorname", "sqlstate", "errno")}
    return next((event for event, codes in CODES.items() if own.intersection(codes)), "store_failed"), str(
        error
    ).strip()


def explained(error: BaseException) -> str:
    event, cause = _event_and_cause(error)
    return f"{cause}. {REMEDIES[event]}" if event in REMEDIES else cause


class Faults:
    def __init__(self) -> None:
        self.damaged = False
        self._logged: set[str] = set()
        self._quiet_until = 0.0

    def note(self, event: str, cause: str) -> None:
        """A fault that lasts is logged now and then, however many requests meet it."""
        self.damaged |= event == "store_damaged"
        if time.monotonic() >= self._quiet_until:
            self._logged, self._quiet_until = set(), time.monotonic() + REPEAT_SECONDS
        if cause not in self._logged:
            self._logged.add(cause)
            log.error(event, cause=cause, **({"remedy": REMEDIES[event]} if event in REMEDIES else {}))

    def unavailable(self, error: Exception) -> StoreUnavailableError:
        self.note(*_event_and_cause(error))
        unavailable = StoreUnavailableError(FOR_CALLERS)
        unavailable.__cause__ = error
        return unavailable
