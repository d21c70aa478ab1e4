import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from tests.support.plans import change
from tfwatch.config.errors import UserError
from tfwatch.storage import schema, workspaces
from tfwatch.storage.database import Database
from tfwatch.watch.runs.jobs import Job


@pytest.mark.both_databases
def test_the_migrations_add_up_to_the_tables(database):
    def ours(name, kind, _parents):
        """The queue and the leases exist only on PostgreSQL, and have no model."""
        return kind != "table" or not name.startswith(("procrastinate", "turn"))

    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": ours})
        assert compare_metadata(context, SQLModel.metadata) == []


@pytest.mark.both_databases
def test_a_job_that_was_served_under_schema_0002_stays_served(database_url, home):
    url = database_url or f"sqlite:///{home.folder() / home.database.name}"
    with closing(Database(url)) as old, old.writing() as session:
        command.upgrade(schema.alembic_config(session.connection()), "0002")
        session.connection().exec_driver_sql(
            """INSERT INTO workspace
               (name, last_digest, origin, retired, labels, last_seq, warnings, failure_streak, totals,
                had_state)
               VALUES ('planned', 'job 1772409600.0 True True', 'named', false, '{}', 1, '[]', 0, '{}', true),
                      ('pushed', '9f2c41d0', 'pushed', false, '{}', 1, '[]', 0, '{}', true)"""
        )
    with closing(Database.open(url, home)) as database, database.reading() as session:
        planned, pushed = workspaces.every(session)
    due = datetime(2026, 3, 2, tzinfo=UTC)
    assert Job("planned", due, after_apply=True, requested=True).is_served(planned, due)
    assert not Job("planned", due, requested=True).is_served(planned, due)
    assert (planned.last_digest, planned.resets) == (None, 0)
    assert (pushed.last_digest, pushed.last_job) == ("9f2c41d0", None)


def test_every_revision_is_listed():
    scripts = ScriptDirectory.from_config(schema.alembic_config(None)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.REVISIONS


def test_a_database_from_a_newer_release_is_refused_untouched(home, database):
    database.close()
    with closing(sqlite3.connect(database.file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = database.file.read_bytes()
    with pytest.raises(UserError, match="from a newer release"):
        Database.open(None, home)
    assert database.file.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(home):
    file = home.folder() / "tfwatch.db"
    file.write_text("my notes\n" * 100)
    with pytest.raises(UserError, match="not a database"):
        Database.open(None, home)
    assert file.read_text() == "my notes\n" * 100


def test_the_history_and_the_key_are_private(home, recorder):
    recorder.plan(change("thing.a"))
    paths = [home.root, *home.root.iterdir()]
    assert {"tfwatch.db", "tfwatch.db-wal", "fingerprint.key"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
