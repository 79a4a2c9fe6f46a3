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
