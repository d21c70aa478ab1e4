"""Procrastinate's queue, reached through tfwatch's own connections and transactions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, LiteralString

from procrastinate.connector import BaseConnector
from procrastinate.manager import JobManager
from psycopg.types.json import JsonbDumper
from sqlalchemy import CursorResult, text
from sqlmodel import Session


def manager(session: Session) -> JobManager:
    """Whatever it does is part of the session's transaction, and fails as any other statement does."""
    return JobManager(_SessionConnector(session))


def backlog(session: Session) -> tuple[int, datetime | None]:
    """How many jobs are due and have not started, and since when."""
    query = """SELECT count(*), min(scheduled_at) FROM procrastinate_jobs
               WHERE status = 'todo' AND scheduled_at <= now()"""
    depth, oldest = session.connection().execute(text(query)).one()
    return depth, oldest


def workspaces_in(session: Session, queues: Sequence[str]) -> set[str]:
    """Those that have a job on one of these queues, waiting or running."""
    query = "SELECT lock FROM procrastinate_jobs WHERE queue_name = ANY(:queues)"
    return set(session.connection().scalars(text(query), {"queues": queues}))


def first_in_line(session: Session, limit: int) -> Sequence[str]:
    """The workspaces of the jobs that are due, in the order in which Procrastinate hands them out."""
    query = """SELECT lock FROM procrastinate_jobs WHERE status = 'todo' AND scheduled_at <= now()
               ORDER BY priority DESC, id LIMIT :limit"""
    return session.connection().scalars(text(query), {"limit": limit}).all()


def beat(session: Session, worker_id: int) -> bool:
    """Procrastinate's own heartbeat does not tell a worker that it has been struck off."""
    query = "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE id = :id"
    return session.connection().execute(text(query), {"id": worker_id}).rowcount == 1


def drop_waiting_for_retired(session: Session) -> None:
    """And those that wait under a name that has been changed."""
    query = """DELETE FROM procrastinate_jobs
               WHERE status = 'todo'
               AND NOT EXISTS (SELECT FROM workspace WHERE name = lock AND NOT retired)"""
    session.connection().execute(text(query))


class _SessionConnector(BaseConnector):
    def __init__(self, session: Session) -> None:
        self._connection = session.connection()
        self._connection.connection.adapters.register_dumper(dict, JsonbDumper)

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_one(self, query: LiteralString, **arguments: object) -> dict[str, Any]:
        return dict(self._execute(query, arguments).mappings().one())

    def execute_query_all(self, query: LiteralString, **arguments: object) -> list[dict[str, Any]]:
        return [dict(row) for row in self._execute(query, arguments).mappings()]

    # Procrastinate offers a worker's operations only as coroutines.

    async def execute_query_async(self, query: LiteralString, **arguments: object) -> None:
        self._execute(query, arguments)

    async def execute_query_one_async(self, query: LiteralString, **arguments: object) -> dict[str, Any]:
        return self.execute_query_one(query, **arguments)

    async def execute_query_all_async(
        self, query: LiteralString, **arguments: object
    ) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)

    def _execute(self, query: str, arguments: dict[str, object]) -> CursorResult[Any]:
        return self._connection.exec_driver_sql(query, arguments)
