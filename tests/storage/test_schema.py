import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from tests.support.plans import change
from tfwatch.config.errors import UserError
from tfwatch.storage import schema
from tfwatch.storage.database import Database


@pytest.mark.both_databases
def test_the_migrations_add_up_to_the_tables(database):
    def ours(name, kind, _parents):
        """The queue and the turns exist only on PostgreSQL, and have no model."""
        return kind != "table" or not name.startswith(("procrastinate", "turn"))

    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": ours})
        assert compare_metadata(context, SQLModel.metadata) == []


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
