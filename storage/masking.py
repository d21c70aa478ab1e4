"""Rewrite the addresses and URLs that a release stored before it knew to keep passwords out of them."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Text, column, or_, select, table, update
from sqlmodel import Session

from tfwatch.storage import locks
from tfwatch.storage.database import Database
from tfwatch.storage.tables import FactRow, RunRow

MASKED = "addresses_masked"
# Not `receiver.pushed`: Alertmanager can end an alert only by its old labels, and the next push drops them.
ADDRESSES = (("finding", "address"), ("silence", "address"))
TEXTS = (("context", "subject"),)
DOCUMENTS = (
    ("finding", "diagnosis"),
    ("finding", "memory"),
    ("run", "failure"),
    ("run", "warnings"),
    ("workspace", "failure"),
    ("workspace", "warnings"),
    ("announced", "told"),
    ("outbox", "message"),
)
SIGNS = ('["', '[\\"', "://")  # Of a key, a key within JSON, and a URL.

Rewrite = Callable[[str], str]


def needs_masking(session: Session) -> bool:
    return session.get(FactRow, MASKED) is None and session.scalar(select(select(RunRow).exists())) is True


def mark_masked(session: Session) -> None:
    session.merge(FactRow(name=MASKED, value="yes"))


def mask_stored(database: Database, in_address: Rewrite, in_text: Rewrite, in_json: Rewrite) -> None:
    with database.writing() as session:
        locks.hold(session, MASKED)
        changed = sum(_rewrite(session, *place, in_address) for place in ADDRESSES)
        changed += sum(_rewrite(session, *place, in_text) for place in TEXTS)
        changed += sum(_rewrite(session, *place, in_json) for place in DOCUMENTS)
        mark_masked(session)
    if changed and database.file:
        _drop_old_pages(database)


def _drop_old_pages(database: Database) -> None:
    """SQLite leaves the old text in the file. If it is too busy or too full for this, the rest stands."""
    with suppress(sqlite3.OperationalError), database.engine.raw_connection() as connection:
        connection.cursor().execute("VACUUM")
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _rewrite(session: Session, table_name: str, name: str, rewrite: Rewrite) -> int:
    """Rows are read as text, so that nothing else in them changes."""
    rows = table(table_name, column("id"), column(name, Text))
    connection = session.connection()
    suspects = select(rows).where(or_(*(rows.c[name].contains(sign, autoescape=True) for sign in SIGNS)))
    changed = [(key, new) for key, old in connection.execute(suspects) if (new := rewrite(old)) != old]
    for key, new in changed:
        connection.execute(update(rows).where(rows.c.id == key).values({name: new}))
    return len(changed)
