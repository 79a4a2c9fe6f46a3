import asyncio
from itertools import pairwise

import sqlalchemy as sa

from proxy.store.database import Database
from proxy.store.schema import jobs, work
from proxy.store.submissions import SubmissionStore
from tests.support import judge0 as j
from tests.support.judge0 import code, listening, read, run, submit
from tests.support.server import eventually


async def test_finished_submissions_expire_and_unfinished_work_stays(serve_on_each):
    settings = {"COUNT": 2, "ALLOW_CALLBACK_HOSTS": "127.0.0.1", "CALLBACKS_MAX_TRIES": 20, **j.PATIENT}
    server = await serve_on_each(RETENTION_DAYS=0.00001, **settings)
    async with listening(*[500] * 20) as listener:
        running = await submit(server, code("sleep 800"))
        owing = (await run(server, code("true", callback_url=listener.url)))["token"]
        done = (await run(server, code("true")))["token"]

        async def expired():
            return await read(server, [done]) == [None]

        await eventually(expired)
        assert await read(server, [running, owing], "status_id") == [
            {"status_id": j.PROCESSING},
            {"status_id": j.ACCEPTED},
        ]


async def test_large_rows_expire_a_few_to_a_transaction_so_that_new_work_comes_between(tmp_path, each_database):
    def add(connection):
        for token in (f"{number:036}" for number in range(40)):
            row = {"token": token, "limit_class": "default", "extra": False, "language_id": j.BASH, "batch": "/"}
            row |= {"status_id": j.ACCEPTED, "attempts": 1, "created_at": 1, "finished_at": 2, "callback_tries": 0}
            connection.execute(jobs.insert(), row)
            connection.execute(work.insert(), {"token": token, "content": bytes(2**20)})

    async with Database(each_database.get("DATABASE_URL", tmp_path / "db")) as database:
        await database.write(add)
        expiring, seen = asyncio.create_task(SubmissionStore(database, "default").expire(1)), [40]
        while seen[-1]:
            seen.append(await database.write(lambda connection: connection.scalar(sa.func.count(work.c.token))))
        await expiring
    assert max(before - after for before, after in pairwise(seen)) <= 2
