"""Stores that release 53c4b79 wrote, as dumps, and what its API said of them.

Its own server took the requests, with set results in place of its sandbox, and was killed with work under way. It had
the keys key-a and key-b and the class `small`. procrastinate's functions are there by name, with their bodies removed.
"""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psycopg

from tests.support.store import place_of, sql

DUMPS = Path(__file__).parents[1] / "store" / "released"


def install(server, port=None):
    """Returns what the release said. Uploads are as if used 2,000 s ago, and callbacks go to this port on loopback."""
    place = place_of(server)
    name = "postgresql" if isinstance(place, str) else "sqlite"
    said, dump = json.loads((DUMPS / f"{name}.json").read_text()), (DUMPS / f"{name}.sql").read_text()
    if port:  # as many digits, since the URL is within MessagePack
        old, new = (url.encode().hex() for url in (said["receiver"], f"http://127.0.0.1:{port:05}"))
        dump = dump.replace(old, new).replace(old.upper(), new.upper())
    if isinstance(place, str):
        with psycopg.connect(place) as connection:
            connection.execute(dump)
        sql(server, "UPDATE workers SET seen_at = 0")
    else:
        with closing(sqlite3.connect(place)) as connection:
            connection.executescript(f"PRAGMA journal_mode=WAL; {dump}")
    sql(server, f"UPDATE files SET used_at = {time.time() - 2000}")
    sql(server, "UPDATE submissions SET callback_due_at = 1 WHERE callback_due_at IS NOT NULL")
    return said
