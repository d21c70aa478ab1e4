"""What only PostgreSQL has to get right."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from tests.support.cli import Cli
from tests.support.postgres import postgres
from tests.support.tools import eventually
from tfwatch.storage import facts, schema, workspaces
from tfwatch.storage.database import Database, DatabaseAwayError, StorageError
from tfwatch.storage.migrations.versions.r0002_workers import QUEUE_SCHEMA
from tfwatch.storage.tables import WorkspaceOrigin

WAITING = """SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database
             WHERE NOT granted AND datname = current_database()"""


def test_the_queue_has_the_schema_that_the_installed_procrastinate_expects():
    _licence, _, carried = QUEUE_SCHEMA.read_text(encoding="utf-8").partition("\n\n")
    assert carried == SchemaManager.get_schema(), "add a migration that carries Procrastinate's own"


def test_sqlite_has_no_queue(database):
    with database.reading() as session:
        names = session.connection().exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
    assert "run" in names
    assert not any(name.startswith(("procrastinate", "turn")) for name in names)


def test_processes_with_different_homes_migrate_at_once(postgresql, tmp_path):
    def status(machine):
        return Cli(tmp_path, {"TFWATCH_HOME": str(tmp_path / machine)}).json("status")["findings"]

    url = postgresql.new_database()
    Cli(tmp_path).configure(database=url)
    with ThreadPoolExecutor() as pool, psycopg.connect(url) as connection:
        # Both have seen an empty database by the time that they wait here.
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [schema.MIGRATION_LOCK])
        answers = pool.map(status, ["one", "two"])
        eventually(lambda: connection.execute(WAITING).fetchone() == (2,))
        connection.commit()
        assert list(answers) == [[], []]
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [(schema.REVISIONS[-1],)]


def test_an_outage_is_told_from_other_errors(home):
    def write_while(happening):
        with database.writing() as session:
            facts.set_key_id(session, "lost")
            happening()

    with postgres() as server, closing(Database.open(server.new_database(), home, lock_wait=0.1)) as database:
        with pytest.raises(DatabaseAwayError):
            write_while(server.stop)
        with pytest.raises(DatabaseAwayError):
            database.synchronise()
        server.start()

        with database.writing() as holder:
            assert facts.key_id(holder) is None
            workspaces.lock(holder, "prod", WorkspaceOrigin.NAMED)
            with (
                pytest.raises(StorageError, match="Another process") as refusal,
                database.writing() as second,
            ):
                workspaces.lock(second, "prod", WorkspaceOrigin.NAMED)
        assert refusal.type is StorageError
