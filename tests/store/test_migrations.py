import hashlib
import importlib
import os
import re

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from contracts.errors import SetupError
from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.engines import engine_of, transaction_on
from tests.support import released
from tests.support.faber import upload
from tests.support.judge0 import code, run
from tests.support.server import Server
from tests.support.store import place_of, sql

OF_SQLITE = [
    """SELECT m.name, c.name, c.type, c."notnull", c.dflt_value, c.pk
    FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'""",
    "SELECT tbl_name, sql FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL",
    """SELECT m.name, i.origin, i."unique", c.seqno, c.name FROM sqlite_master m, pragma_index_list(m.name) i,
    pragma_index_info(i.name) c WHERE m.type = 'table'""",
]
OF_POSTGRESQL = [
    """SELECT table_name, column_name, data_type, character_maximum_length, is_nullable, column_default
    FROM information_schema.columns WHERE table_schema = 'public'""",
    "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
    "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace"
    " AND contype != 'n'",
    "SELECT relname, relkind FROM pg_class WHERE relnamespace = 'public'::regnamespace",
    "SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace",
    "SELECT typname FROM pg_type WHERE typnamespace = 'public'::regnamespace",
]
APPLICATIONS = ("files", "submissions", "submitted", "workers", "alembic_version", "procrastinate_jobs")


def schema_of(store):
    queries = OF_POSTGRESQL if "DATABASE_URL" in store.environment else OF_SQLITE
    return {re.sub(r'"|\s', "", str(row)) for query in queries for row in sql(store, query)}


async def opened(store):
    async with Database(place_of(store)):
        return store


@pytest.fixture
def store(tmp_path, each_database):
    return Server(tmp_path, **each_database)


@pytest.fixture
def other(tmp_path_factory, each_database, request):
    database = {name: request.getfixturevalue("postgresql").new_database() for name in each_database}
    return Server(tmp_path_factory.mktemp("other"), **database)


async def test_a_migrated_store_has_the_schema_of_a_new_one_and_nothing_else(store, other):
    released.install(store)
    assert schema_of(await opened(store)) == schema_of(await opened(other))
    assert sql(store, "SELECT * FROM judgeport_version") == sql(other, "SELECT * FROM judgeport_version")


async def test_an_upload_of_several_pieces_is_migrated(store):
    released.install(store)
    content = os.urandom(2 * blobs.PIECE_BYTES + 1)
    values = {"id": hashlib.sha256(content).hexdigest(), "content": content}
    with transaction_on(engine_of(place_of(store))) as connection:
        connection.execute(sa.text("UPDATE files SET id = :id, content = :content WHERE filename = 'used'"), values)
    async with Database(place_of(store)) as database:
        assert await blobs.read(database, values["id"]) == content


@pytest.mark.parametrize("migrated", [False, True], ids=["new", "migrated"])
async def test_the_release_cannot_make_an_empty_store_beside_this_one(store, migrated):
    """It finds no revision of its own, and so runs its migrations from the first, in one transaction."""
    if migrated:
        released.install(store)
    before = schema_of(await opened(store))

    def start_as_the_release():
        with transaction_on(engine_of(place_of(store))) as connection:
            context = MigrationContext.configure(connection)
            assert context.get_current_revision() is None
            with Operations.context(context):
                for name in ("0001_files", "0002_submissions"):
                    importlib.import_module(f"proxy.store.migrations.versions.{name}").upgrade()

    with pytest.raises(sa.exc.DBAPIError, match="already exists"):
        start_as_the_release()
    assert schema_of(store) == before


async def test_a_database_from_a_newer_version_is_refused(store):
    sql(await opened(store), "UPDATE judgeport_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer judgeport"):
        await opened(store)


@pytest.mark.all
async def test_an_applications_tables_are_left_alone(serve, postgresql, tmp_path):
    application = Server(tmp_path, DATABASE_URL=(url := postgresql.new_database()))
    for name in APPLICATIONS:
        sql(application, f"CREATE TABLE {name} (id serial PRIMARY KEY, version_num text DEFAULT '0003')")
        sql(application, f"INSERT INTO {name} DEFAULT VALUES")
    before = schema_of(application)
    server = await serve(DATABASE_URL=url)
    assert (await run(server, code("echo beside")))["stdout"] == "beside\n"
    await upload(server, b"beside")
    await opened(server)
    assert {each for each in schema_of(server) if "judgeport" not in each and "callbacks_due" not in each} == before
    assert [sql(server, f"SELECT * FROM {name}") for name in APPLICATIONS] == [[(1, "0003")]] * len(APPLICATIONS)


@pytest.mark.all
async def test_procrastinate_stays_for_an_application_that_has_jobs_in_it(postgresql, tmp_path):
    released.install(store := Server(tmp_path, DATABASE_URL=postgresql.new_database()))
    sql(store, "ALTER TABLE procrastinate_jobs DISABLE TRIGGER USER")
    sql(store, "INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('mail', 'send'), ('court', 'judge')")
    before = {each for each in schema_of(store) if "procrastinate" in each}
    assert {each for each in schema_of(await opened(store)) if "procrastinate" in each} == before
    assert sql(store, "SELECT queue_name FROM procrastinate_jobs ORDER BY id") == [("mail",), ("court",)]
