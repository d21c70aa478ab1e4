import json
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest
from sqlalchemy import select
from sqlmodel import SQLModel

from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.plans.capture import Commit
from tfwatch.storage.copy import copy_history
from tfwatch.storage.database import Database, StorageError
from tfwatch.watch.requests import SilenceRequest

AWKWARD = 'thing.odd["tab\t, line\n, \\N, 100% ü"]'


@pytest.fixture
def history(recorder):
    recorder.configure(notify=[{"type": "webhook", "url": "http://127.0.0.1/never-sent"}])
    recorder.plan(STAMP, FOLLOWER, change(AWKWARD), times=3, commit=Commit("4f2a91c", "Stamp \\ builds"))
    recorder.fail(workspace="Test", seconds=1.5)
    recorder.plan(STAMP, FOLLOWER)
    recorder.service.add_silence(SilenceRequest(resource="thing.follower", seconds=86400))
    return recorder


@pytest.fixture
def url(postgresql):
    return postgresql.new_database()


@pytest.fixture
def target(url):
    with closing(Database(url)) as database:
        yield database


def contents(database):
    with database.reading() as session:
        return {
            table.name: sorted(map(repr, session.connection().execute(select(table))))
            for table in SQLModel.metadata.sorted_tables
        }


def tables(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()


def test_the_history_arrives_whole_and_goes_on(history, target, cli, url):
    cli.env["TFWATCH_COPY_TO"] = url
    said = json.loads(cli("db", "copy", "--json").stdout)
    expected = contents(history.database)
    assert contents(target) == expected
    assert said["rows"] == {name: len(rows) for name, rows in expected.items()}

    moved = replace(history, database=target)
    assert moved.plan(STAMP, change("thing.new")) == history.plan(STAMP, change("thing.new"))
    assert moved.service.status() == history.service.status()


def test_the_id_of_a_deleted_row_is_not_handed_out_again(history, target):
    (silence,) = history.service.silences(None).silences
    history.service.remove_silence(silence.id)
    copy_history(history.database, target)
    request = SilenceRequest(resource="thing.stamp", seconds=60)
    (added,) = replace(history, database=target).service.add_silence(request).silences
    assert added.id == silence.id + 1


def test_a_target_that_has_history_is_left_alone(history, target):
    copy_history(history.database, target)
    before = contents(target)
    history.fail()
    with pytest.raises(StorageError, match="in use already"):
        copy_history(history.database, target)
    assert contents(target) == before


def test_a_row_that_cannot_be_copied_leaves_the_target_empty(history, target, url):
    with history.database.writing() as session:
        session.connection().exec_driver_sql("UPDATE span SET action = 'a' || char(0)")
    with pytest.raises(StorageError, match=r"table span.*Nothing was copied"):
        copy_history(history.database, target)
    assert tables(url) == []


def test_a_value_that_changes_on_the_way_is_noticed(history, target, url, home):
    Database.open(url, home).close()
    with psycopg.connect(url) as connection:
        connection.execute("ALTER TABLE context ALTER subject TYPE char(40)")  # It pads with spaces.
    with pytest.raises(StorageError, match="context did not arrive as it was sent"):
        copy_history(history.database, target)
    assert not any(contents(target).values())


def test_only_a_sqlite_history_is_copied(database, target):
    with pytest.raises(StorageError, match="holds no history"):
        copy_history(database, target)
    with pytest.raises(StorageError, match="reads SQLite"):
        copy_history(target, target)


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://nobody:hunter2@127.0.0.1:{port}/absent",
        "postgresql://nobody:x@127.0.0.1/hunter2@127.0.0.1:{port}/absent",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_the_password_is_never_printed(history, cli, postgresql, text):
    refusal = cli("db", "copy", text.format(port=postgresql.port), code=1)
    assert refusal.stderr.startswith("Error: ")
    assert "hunter2" not in refusal.stdout + refusal.stderr
