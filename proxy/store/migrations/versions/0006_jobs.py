"""Tables get names of their own, and submissions become one kind of job, in a table that is also the queue."""

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TABLES = {"files": "files", "submissions": "jobs", "submitted": "work", "workers": "workers"}
TEXTS = {"kind": "submission", "lane": "background"} | dict.fromkeys(
    ("owner_key", "owner_user", "key_label", "client", "language", "image", "worker"), ""
)
# Our jobs in the queue that 0003 made held nothing but the tokens of unfinished submissions.
DELETE_OUR_JOBS = "DELETE FROM procrastinate_jobs WHERE task_name = 'judge' AND args ?& '{token,batch,awaited}'"
IS_IN_USE = "SELECT EXISTS (SELECT FROM procrastinate_jobs) OR EXISTS (SELECT FROM procrastinate_periodic_defers)"
DROP_PROCRASTINATE = """
DROP TABLE procrastinate_events, procrastinate_periodic_defers, procrastinate_jobs, procrastinate_workers CASCADE;
DO $$ DECLARE found record; BEGIN
    FOR found IN SELECT oid::regprocedure AS name FROM pg_proc
        WHERE starts_with(proname, 'procrastinate_') AND pronamespace = current_schema()::text::regnamespace
    LOOP EXECUTE 'DROP FUNCTION ' || found.name; END LOOP;
END $$;
DROP TYPE procrastinate_job_to_defer_v1, procrastinate_job_event_type, procrastinate_job_status
"""


def _index(name: str, rows: str, *columns: str | sa.TextClause) -> None:
    only = sa.text(rows)
    op.create_index(f"judgeport_jobs_{name}", "judgeport_jobs", columns, sqlite_where=only, postgresql_where=only)


def _rename_what_postgresql_named(connection: sa.Connection) -> None:
    op.execute("ALTER SEQUENCE submissions_id_seq RENAME TO judgeport_jobs_id_seq")
    op.execute("ALTER INDEX submissions_token_key RENAME TO judgeport_jobs_token_key")
    for table in (f"judgeport_{name}" for name in TABLES.values()):
        key = sa.inspect(connection).get_pk_constraint(table)["name"]
        op.execute(f'ALTER INDEX "{key}" RENAME TO {table}_pkey')


def _fill_in_what_is_owed(connection: sa.Connection) -> None:
    """Only a job that has yet to run or to be called back needs the new columns."""
    owed = "SELECT token FROM judgeport_jobs WHERE finished_at IS NULL OR callback_due_at IS NOT NULL"
    work = sa.text("SELECT content FROM judgeport_work WHERE token = :token")
    update = sa.text(
        "UPDATE judgeport_jobs SET owner_key = :key, callback_url = :url, turn = id, tier = 2 WHERE token = :token"
    )
    for token in connection.scalars(sa.text(owed)).all():
        sent = msgspec.msgpack.decode(connection.execute(work, {"token": token}).scalar_one())
        connection.execute(update, {"token": token, "key": sent["cache_scope"], "url": sent["callback_url"] or None})


def upgrade() -> None:
    connection = op.get_bind()
    for old, new in TABLES.items():
        op.rename_table(old, f"judgeport_{new}")
    op.execute("ALTER TABLE judgeport_work RENAME COLUMN submission TO content")
    for name, default in TEXTS.items():
        op.add_column("judgeport_jobs", sa.Column(name, sa.Text, nullable=False, server_default=default))
    op.add_column("judgeport_jobs", sa.Column("turn", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("judgeport_jobs", sa.Column("tier", sa.Integer, nullable=False, server_default="0"))
    op.add_column("judgeport_jobs", sa.Column("callback_url", sa.Text))
    _fill_in_what_is_owed(connection)

    op.drop_index("submissions_unfinished")
    op.drop_index("submissions_tallies")
    _index("unfinished", "finished_at IS NULL", "id")
    day = sa.text("(CAST(created_at AS BIGINT) / 86400)")
    _index("tallies", "finished_at IS NOT NULL", "limit_class", "kind", "extra", "language_id", "status_id", day)
    if connection.dialect.name == "postgresql":
        _rename_what_postgresql_named(connection)
        _index("queued", "status_id = 1", "limit_class", "turn", "tier", "id")
        _index("running", "status_id = 2", "limit_class", "turn")
        _index("of_keys", "finished_at IS NULL AND tier = 0", "limit_class", "owner_key", "turn")
        _index("of_lanes", "finished_at IS NULL", "limit_class", "owner_key", "owner_user", "lane", "tier", "turn")
        connection.exec_driver_sql(DELETE_OUR_JOBS)
        if not connection.exec_driver_sql(IS_IN_USE).scalar():  # by an application that shares the database
            connection.exec_driver_sql(DROP_PROCRASTINATE)
