"""Making a backup of a store that may be in use, and putting one back, whole or not at all."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import alembic.util
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import SetupError
from proxy.store import backup_file, copying, data_dir, roster, stale_log
from proxy.store.copying import Progress
from proxy.store.database import FAILURES
from proxy.store.engines import Place, postgresql_engine, sqlite_engine, transaction_on
from proxy.store.faults import explained
from proxy.store.schema import metadata, workers
from proxy.store.upgrading import has_a_store, is_current, upgrade

HAS_DATA = "{} has data. To replace all of it with the backup's, pass --force."
VERSION_TABLES = ("judgeport_version", "alembic_version")


@contextmanager
def _failing_as(outcome: str, place: Place) -> Iterator[None]:
    failures: tuple[type[Exception], ...] = FAILURES
    if isinstance(place, str):
        import psycopg  # here, to spare a server on SQLite its memory

        failures += (psycopg.Error,)
    try:
        yield
    except failures as error:
        raise SetupError(f"{outcome}: {explained(error)}") from error
    except alembic.util.CommandError as error:
        raise SetupError(f"{outcome}: it or the store was written by a newer judgeport ({error})") from error


def back_up(place: Place, path: Path, progress: Progress) -> None:
    """Of one moment. It changes nothing in the store, which may be that of an older server that is running."""
    with _failing_as(f"{path} was not written", place), backup_file.draft_of(path) as draft:
        if isinstance(place, Path):
            _back_up_sqlite(place, draft)
        else:
            _back_up_postgresql(place, draft, progress)
        backup_file.check(draft, f"{path} was not written, as the store")
        backup_file.seal(draft)


def _back_up_sqlite(store: Path, draft: Path) -> None:
    with closing(sqlite3.connect(f"{store.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        if (finding := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise SetupError(f"No backup was written, as {store} is damaged: {finding}")
        connection.execute("VACUUM INTO ?", [str(draft.absolute())])


def _back_up_postgresql(url: str, draft: Path, progress: Progress) -> None:
    with transaction_on(postgresql_engine(url)) as source, transaction_on(sqlite_engine(draft)) as target:
        source.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        if not has_a_store(source):
            raise SetupError("There is no store in the database at DATABASE_URL.")
        if not is_current(source):
            raise SetupError("The store is another version's. Use that version's backup, or pg_dump.")
        upgrade(target)
        copying.copy(source, target, progress)


def restore(place: Place, path: Path, replace: bool, progress: Progress) -> None:
    with _failing_as(f"{path} was not restored", place):
        backup_file.check(path, path)
        if isinstance(place, Path):
            _restore_sqlite(place, path, replace)
        else:
            _restore_postgresql(place, path, replace, progress)


def _copy_and_upgrade(path: Path, to: Path) -> None:
    shutil.copyfile(path, to)
    with transaction_on(sqlite_engine(to)) as connection:
        upgrade(connection)
        for table in metadata.sorted_tables:  # fails if one is missing
            connection.execute(table.select().limit(0))


def _has_rows(connection: Connection, names: list[str]) -> bool:
    return any(connection.scalar(sa.select(1).select_from(sa.table(name)).limit(1)) for name in names)


def _sqlite_has_data(store: Path) -> bool:
    """What cannot be read counts as data. A store that can be read is left whole in its file, with no log."""
    stale_log.set_aside(store)
    try:
        with transaction_on(sqlite_engine(store)) as connection:
            names = sa.inspect(connection).get_table_names()
            return _has_rows(connection, [name for name in names if name not in VERSION_TABLES])
    except FAILURES:
        return True


def _restore_sqlite(store: Path, path: Path, replace: bool) -> None:
    with data_dir.own(store.parent, "Stop it first."):
        if store.exists() and _sqlite_has_data(store) and not replace:
            raise SetupError(HAS_DATA.format(store))
        with backup_file.draft_of(store) as draft:
            _copy_and_upgrade(path, draft)
            if not os.geteuid():  # for the server's user
                for each in (draft, store.with_name("id")):
                    os.chown(each, store.parent.stat().st_uid, store.parent.stat().st_gid)
            for suffix in ("-wal", "-shm", "-journal"):
                Path(f"{store}{suffix}").unlink(missing_ok=True)
        store.with_name(copying.COPIED_NAME).unlink(missing_ok=True)


def _wait_for_silence(url: str) -> None:
    """A process that was just killed is still on the roster, so this waits for a heartbeat, or for none."""

    def beats() -> set[float]:
        with transaction_on(postgresql_engine(url)) as connection:
            if not has_a_store(connection):
                return set()
            name = workers.name if sa.inspect(connection).has_table(workers.name) else "workers"
            seen_at = sa.table(name, sa.column("seen_at")).c.seen_at
            return set(connection.scalars(sa.select(seen_at).where(seen_at > roster.NOW - roster.SILENT_SECONDS)))

    first = beats()
    while latest := beats():
        if latest - first:
            raise SetupError("A server or worker is using the database at DATABASE_URL. Stop it first.")
        time.sleep(roster.BEAT_SECONDS / 4)


def _restore_postgresql(url: str, path: Path, replace: bool, progress: Progress) -> None:
    with ExitStack() as stack:
        source = stack.enter_context(transaction_on(sqlite_engine(path, immutable="1")))
        if not is_current(source):
            _copy_and_upgrade(path, upgraded := Path(stack.enter_context(tempfile.TemporaryDirectory()), "upgraded"))
            source = stack.enter_context(transaction_on(sqlite_engine(upgraded)))
        _wait_for_silence(url)
        with transaction_on(postgresql_engine(url)) as target:
            upgrade(target)  # its lock makes a server that starts now wait for the commit
            if _has_rows(target, [name for name in metadata.tables if name != workers.name]) and not replace:
                raise SetupError(HAS_DATA.format("The store at DATABASE_URL"))
            target.exec_driver_sql(f"TRUNCATE {', '.join(metadata.tables)}")
            copying.copy(source, target, progress)
