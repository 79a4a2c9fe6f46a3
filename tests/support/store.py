"""A look into a server's store, on either database."""

import asyncio
import sqlite3
import subprocess
from contextlib import closing

import psycopg

from tests.support.faber import HEALTH
from tests.support.server import JUDGEPORT, eventually


def sql(server, statement):
    url = server.environment.get("DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(server.data_dir / "judgeport.db")) as database:
        cursor = database.execute(statement)
        rows = cursor.fetchall() if cursor.description else None
        database.commit()
    return rows


async def command(server, *words):
    """Runs it with the server's settings. Returns its exit status and all that it printed."""
    options = {"env": server.environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    ended = await asyncio.to_thread(subprocess.run, [JUDGEPORT, *words, *server.command[2:]], timeout=120, **options)
    return ended.returncode, ended.stdout


def place_of(server):
    server.data_dir.mkdir(exist_ok=True)
    return server.environment.get("DATABASE_URL") or server.data_dir / "judgeport.db"


def blob_bytes(server):
    return sql(server, "SELECT COALESCE(SUM(LENGTH(content)), 0) FROM judgeport_pieces")[0][0]


async def until_health_is(server, status):
    async def reached():
        async with server.http.get(HEALTH) as reply:
            return reply.status == status

    await eventually(reached)
