import asyncio
import hashlib
import io
import os
import random
import tracemalloc
from unittest.mock import AsyncMock

import pytest

from contracts.errors import StoreUnavailableError
from proxy.settings.faber import FaberSettings
from proxy.store import blobs
from proxy.store.blobs import PIECE_BYTES
from proxy.store.database import Database
from proxy.store.files import FileStore, StoreFullError
from proxy.store.schema import files
from tests.support.server import Server
from tests.support.store import blob_bytes, place_of, sql


@pytest.fixture
def store(tmp_path, each_database):
    return Server(tmp_path, **each_database)


@pytest.fixture
async def database(store):
    async with Database(place_of(store)) as database:
        yield database


def file_store(database, **settings):
    return FileStore(database, "default", FaberSettings(**settings))


def is_empty(store):
    return not sql(store, "SELECT id FROM judgeport_blobs UNION ALL SELECT blob FROM judgeport_pieces")


def referring_to(content):
    row = {"limit_class": "default", "owner": "", "id": content.hash, "filename": "", "content_type": ""}
    return lambda connection: connection.execute(files.insert(), row | {"size": 0, "created_at": 0, "used_at": 0})


@pytest.mark.parametrize("size", [0, 1, PIECE_BYTES, PIECE_BYTES + 1, 3 * PIECE_BYTES])
async def test_it_is_stored_once_and_freed_with_its_last_user(store, database, size):
    uploads, content = file_store(database), os.urandom(size)
    added = await asyncio.gather(*(uploads.add(owner, content, "name", "type") for owner in "abc"))
    (file_id,) = {each.file_id for each in added}
    assert (file_id, blob_bytes(store)) == (hashlib.sha256(content).hexdigest(), size)
    for owner in "abc":
        assert (await uploads.fetch(owner, [file_id], AsyncMock()))[file_id][1] == content
        assert await uploads.delete(owner, file_id)
    assert is_empty(store)


async def test_a_large_one_is_never_whole_in_memory_nor_in_one_write(store, database, tmp_path):
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(48 * PIECE_BYTES)
        content, digest, seen = blobs.content_of(file), hashlib.sha256(), set()
        tracemalloc.start()
        try:
            putting = asyncio.create_task(blobs.put(database, content, referring_to(content)))
            count = "SELECT COUNT(*) FROM judgeport_pieces"
            while not putting.done():
                seen.add(await database.write(lambda connection: connection.exec_driver_sql(count).scalar()))
            await putting
            async for piece in blobs.read_pieces(database, content.hash):
                digest.update(piece)
            assert tracemalloc.get_traced_memory()[1] < 16 * PIECE_BYTES
        finally:
            tracemalloc.stop()
    assert (digest.hexdigest(), seen >= set(range(1, 48))) == (content.hash, True)

    reading = blobs.read_pieces(database, content.hash)
    await anext(reading)
    await file_store(database).expire()
    with pytest.raises(blobs.BlobGoneError):
        await anext(reading)
    assert is_empty(store)


async def test_one_that_is_refused_at_its_end_leaves_nothing(store, database):
    uploads = file_store(database, faber_store_max_entries=1)
    adding = (uploads.add("a", os.urandom(3 * PIECE_BYTES), "name", "type") for _ in range(3))
    refused = [each for each in await asyncio.gather(*adding, return_exceptions=True) if type(each) is StoreFullError]
    assert (len(refused), blob_bytes(store)) == (2, 3 * PIECE_BYTES)


async def test_a_draft_is_freed_only_once_its_writer_is_silent_and_then_cannot_be_completed(store, database):
    loop, kept_bytes = asyncio.get_running_loop(), []

    class Stalling(io.BytesIO):
        def read(self, size):
            if self.tell() == 2 * PIECE_BYTES:
                for silence in (0, blobs.DRAFT_SECONDS + 1):
                    sql(store, f"UPDATE judgeport_blobs SET draft_until = draft_until - {silence}")
                    asyncio.run_coroutine_threadsafe(blobs.free(database), loop).result()
                    kept_bytes.append(blob_bytes(store))
            return super().read(size)

    content = blobs.content_of(data := bytes(3 * PIECE_BYTES))
    with pytest.raises(StoreUnavailableError):
        await blobs.put(database, content._replace(source=Stalling(data)), referring_to(content))
    assert (kept_bytes, is_empty(store)) == ([2 * PIECE_BYTES, 0], True)


@pytest.mark.all
async def test_processes_that_add_and_delete_the_same_data_lose_none_and_leave_none(postgresql, tmp_path):
    store = Server(tmp_path, DATABASE_URL=postgresql.new_database())
    contents = [b"small", bytes(PIECE_BYTES + 1)]

    async def churn(owner):
        async with Database(place_of(store)) as database:
            uploads = file_store(database)
            for content in random.Random(owner).choices(contents, k=40):
                file_id = (await uploads.add(owner, content, "name", "type")).file_id
                assert (await uploads.fetch(owner, [file_id], AsyncMock()))[file_id][1] == content
                assert await uploads.delete(owner, file_id)

    async with Database(place_of(store)):
        await asyncio.gather(*map(churn, "abc"))
    assert is_empty(store)
