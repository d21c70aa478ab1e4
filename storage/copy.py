"""Move a SQLite history into an empty PostgreSQL database: all of it, or nothing."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import psycopg
from sqlalchemy import Connection, Table, Text, exists, func, select, text, type_coerce
from sqlmodel import SQLModel

from tfwatch.storage import schema, workspaces
from tfwatch.storage.columns import Json
from tfwatch.storage.database import Database, StorageError

ROWS_AT_A_TIME = 1000

Values = tuple[object, ...]


class Tally(NamedTuple):
    rows: int
    checksum: int


def copy_history(source: Database, target: Database) -> dict[str, int]:
    """Returns the number of rows in each table. The source is read as it was at one moment."""
    if source.file is None:
        raise StorageError(
            f"`db copy` reads SQLite, but `database` names the {source}. Change that only after the copy."
        )
    tables = SQLModel.metadata.sorted_tables
    with source.reading() as reading:
        if not workspaces.names(reading):
            raise StorageError(f"{source} holds no history. Check --home and `database`.")
        old = reading.connection()
        with target.writing() as writing:
            new = writing.connection()
            schema.upgrade(new)
            _claim_empty(new, tables, target)
            return {table.name: _copy_table(table, old, new) for table in tables}


def _claim_empty(new: Connection, tables: list[Table], target: Database) -> None:
    names = ", ".join(map(new.dialect.identifier_preparer.format_table, tables))
    new.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
    if any(new.scalar(select(exists().select_from(table))) for table in tables):
        raise StorageError(
            f"The {target} is in use already, and has not been touched. "
            "Copy into a new database, before any tfwatch has started on it."
        )


def _copy_table(table: Table, old: Connection, new: Connection) -> int:
    quoting = new.dialect.identifier_preparer
    name, columns = quoting.format_table(table), ", ".join(map(quoting.format_column, table.columns))
    try:
        with new.connection.cursor().copy(f"COPY {name} ({columns}) FROM STDIN") as stream:
            sent = _tally(_written(_rows(table, old), stream))
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0]  # The other lines quote the row.
        raise StorageError(f"Cannot copy the table {table.name}: {reason}. Nothing was copied.") from None
    if _tally(_rows(table, new)) != sent:
        raise StorageError(
            f"The table {table.name} did not arrive as it was sent, so nothing was copied. "
            "Check that the new database has the encoding UTF8, and no triggers."
        )
    if (key := table.autoincrement_column) is not None:
        # SQLite remembers the ids of pruned rows, which must not be handed out again.
        remembered = text("SELECT seq FROM sqlite_sequence WHERE name = :name").bindparams(name=table.name)
        highest = max(old.scalar(select(func.max(key))) or 0, old.scalar(remembered) or 0)
        new.execute(select(func.setval(func.pg_get_serial_sequence(name, key.name), highest + 1, False)))
    return sent.rows


def _rows(table: Table, connection: Connection) -> Iterator[Values]:
    """JSON stays the text that it is."""
    columns = (type_coerce(each, Text) if isinstance(each.type, Json) else each for each in table.columns)
    return map(tuple, connection.execute(select(*columns).execution_options(yield_per=ROWS_AT_A_TIME)))


def _written(rows: Iterable[Values], stream: psycopg.Copy) -> Iterator[Values]:
    for row in rows:
        stream.write_row(row)
        yield row


def _tally(rows: Iterable[Values]) -> Tally:
    """A sum, because the two databases do not sort text alike."""
    count = checksum = 0
    for row in rows:
        count += 1
        checksum += int.from_bytes(hashlib.sha256(repr(row).encode()).digest())
    return Tally(count, checksum)
