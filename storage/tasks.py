"""Admins' tasks, from the request until the result is fetched or expires."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from tfwatch.storage.tables import TaskRow

_UNFINISHED = col(TaskRow.result).is_(None)
_NOT_TAKEN = col(TaskRow.heartbeat_at).is_(None)


def find(session: Session, task_id: str, now: datetime) -> TaskRow | None:
    return session.exec(select(TaskRow).where(TaskRow.id == task_id, TaskRow.expires_at > now)).first()


def waiting(
    session: Session, kinds: Collection[str], now: datetime, workspace: str | None = None
) -> Sequence[TaskRow]:
    """Oldest first."""
    query = select(TaskRow).where(col(TaskRow.kind).in_(kinds), _NOT_TAKEN, TaskRow.expires_at > now)
    if workspace is not None:
        query = query.where(TaskRow.workspace == workspace)
    return session.exec(query.order_by(col(TaskRow.created_at))).all()


def take(session: Session, task_id: str, now: datetime) -> bool:
    """False if another process was first."""
    free = update(TaskRow).where(col(TaskRow.id) == task_id, _NOT_TAKEN)
    return session.exec(free.values(heartbeat_at=now)).rowcount == 1


def beat(session: Session, task_ids: Collection[str], now: datetime) -> set[str]:
    """Returns those that are still wanted."""
    wanted = update(TaskRow).where(col(TaskRow.id).in_(task_ids), col(TaskRow.expires_at) > now)
    return set(session.scalars(wanted.values(heartbeat_at=now).returning(col(TaskRow.id))))


def extend(session: Session, task_id: str, until: datetime) -> None:
    """A result's time is never extended."""
    sooner = update(TaskRow).where(col(TaskRow.id) == task_id, _UNFINISHED, col(TaskRow.expires_at) < until)
    session.exec(sooner.values(expires_at=until))


def finish(session: Session, task_id: str, result: str, now: datetime, until: datetime) -> None:
    unfinished = update(TaskRow).where(col(TaskRow.id) == task_id, _UNFINISHED)
    session.exec(unfinished.values(result=result, heartbeat_at=now, expires_at=until))


def expired(session: Session, now: datetime) -> Sequence[str]:
    return session.exec(select(TaskRow.id).where(TaskRow.expires_at <= now).limit(1000)).all()


def remove(session: Session, task_ids: Collection[str]) -> None:
    session.exec(delete(TaskRow).where(col(TaskRow.id).in_(task_ids)))
