"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlmodel import Session as Session  # Other folders name it, and never import sqlmodel.

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.storage import schema

LOCK_WAIT_SECONDS = 30
# By itself, TCP takes a quarter of an hour or more to notice that a server has vanished.
CONNECTION_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "15000",
}
# After this, the server frees the rows that a vanished machine was writing.
ABANDONED_AFTER = "5min"
ADVICE = {
    "locked": "Another process is holding it; close that, and try again.",
    "lock timeout": "Another process is holding it; try again.",
    "full": "Free some space, then try again; the history is intact.",
    "disk i/o": "Check that the disk has space, then try again.",
    "not a database": "Point `database` at tfwatch's own file, or restore a backup.",
    "malformed": "Restore a backup.",
    "connect": "Check that the server is up and that `database` is right.",
}


class StorageError(UserError):
    pass


class DatabaseAwayError(StorageError):
    """The server cannot be reached. If that began during a commit, the commit may have happened."""


class Database:
    def __init__(self, url: str, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        """`url` is sqlite:///PATH or postgresql://..., as the settings leave it."""
        self.file = Path(url.removeprefix("sqlite:///")) if url.startswith("sqlite:") else None
        self.engine = _sqlite(self.file, lock_wait) if self.file else _postgresql(url, lock_wait)
        self._skew = timedelta()

    @classmethod
    def open(cls, url: str | None, home: Home, lock_wait: float = LOCK_WAIT_SECONDS) -> "Database":
        """Connect, and bring the schema up to date."""
        database = cls(url or f"sqlite:///{home.folder() / home.database.name}", lock_wait)
        with database.reading() as session:
            current = schema.is_current(session.connection())
        if not current:
            with home.lock("migrate"):
                database._migrate()
        database.synchronise()
        return database

    def __str__(self) -> str:
        url = self.engine.url
        return str(self.file or f"PostgreSQL database {url.database} on {url.host or 'this machine'}")

    def reading(self) -> AbstractContextManager[Session]:
        """One consistent view, which waits for no writer."""
        isolation = {} if self.file else {"isolation_level": "REPEATABLE READ"}
        return self._transaction(self.engine.execution_options(**isolation))

    def writing(self) -> AbstractContextManager[Session]:
        """All of the block's changes are kept, or none."""
        return self._transaction(self.engine.execution_options(writes=True))

    def now(self) -> datetime:
        """The time by the server's clock, which every machine can agree on. It asks nothing of the server."""
        return datetime.now(UTC) + self._skew

    def synchronise(self) -> None:
        """Measure how far this machine's clock is from the server's, erring towards later."""
        if self.file is None:
            with self.reading() as session:
                connection = session.connection()
                asked = datetime.now(UTC)
                self._skew = connection.execute(select(func.clock_timestamp())).scalar_one() - asked

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Session]:
        with self._explained(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError, sqlite3.Error) as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            advice = next((text for sign, text in ADVICE.items() if sign in reason.lower()), "")
            kind = DatabaseAwayError if self.file is None and _is_outage(error) else StorageError
            raise kind(f"Cannot use {self}: {reason}. {advice or 'Run `tfwatch doctor`.'}") from None

    def _migrate(self) -> None:
        if self.file:
            # The mode stays with the file, and cannot change inside a transaction.
            with self._explained(), self.engine.raw_connection() as connection:
                connection.cursor().execute("PRAGMA journal_mode = WAL")
        with self.writing() as session:
            schema.upgrade(session.connection())


def _is_outage(error: Exception) -> bool:
    """A connection that broke, or that could not be made, and so had no statement."""
    return isinstance(error, DBAPIError) and (error.connection_invalidated or error.statement is None)


def _sqlite(file: Path, lock_wait: float) -> Engine:
    try:
        # SQLite gives its journal files the mode of this one.
        with suppress(FileExistsError):
            file.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise StorageError(f"Cannot create {file}: {error.strerror}. Check `database` and --home.") from None
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": lock_wait, "isolation_level": None},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def enforce_links(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another got there first, so writers queue up front.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _postgresql(text: str, lock_wait: float) -> Engine:
    try:
        url = make_url(text).set(drivername="postgresql+psycopg")
        # The rest of a password, which an error would print as the host or the database.
        if "@" in f"{url.host}{url.database}{list(url.query)}":
            raise ValueError
        url = url.set(query={**CONNECTION_DEFAULTS, **url.query})
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True)
    except (ArgumentError, ValueError):
        raise StorageError(
            "`database` is not a valid URL. Percent-encode any @ or / in its password."
        ) from None
    except ImportError:
        raise StorageError("PostgreSQL needs the `postgres` extra: install tfwatch[postgres].") from None

    @event.listens_for(engine, "begin")
    def limit_waits(connection: Connection) -> None:
        if connection.get_execution_options().get("writes"):
            connection.exec_driver_sql(
                f"SET LOCAL lock_timeout = {round(lock_wait * 1000)};"
                f"SET LOCAL idle_in_transaction_session_timeout = '{ABANDONED_AFTER}'"
            )

    return engine
