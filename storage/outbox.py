"""Statements about receivers: what each was notified of, what waits for it, and who may send to it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from sqlalchemy import ColumnElement, delete, func, update
from sqlmodel import Session, col, select

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import AnnouncedRow, OutboxRow, ReceiverRow, SilenceRow, WorkspaceRow

T = TypeVar("T")

MAX_IN_A_STATEMENT = 1000
_IS_HELD = col(OutboxRow.held_until).is_not(None)


class Pile(NamedTuple):
    messages: int
    oldest: datetime  # When the first fell due. It is ahead if all are held for a summary.


class Waiting(NamedTuple):
    id: int
    workspace: str | None
    message: str
    refusals: int


def announced(session: Session, workspace_id: int) -> dict[str, AnnouncedRow]:
    """By receiver. The workspace's lock covers these rows."""
    query = select(AnnouncedRow).where(AnnouncedRow.workspace_id == workspace_id)
    return {row.receiver: row for row in session.exec(query)}


def told(session: Session, receiver: str) -> dict[int, str]:
    """What one receiver was notified of, by workspace."""
    query = select(AnnouncedRow.workspace_id, AnnouncedRow.told).where(AnnouncedRow.receiver == receiver)
    return dict(session.exec(query).all())


def lock_watched(session: Session, workspace_id: int) -> WorkspaceRow | None:
    """By id, since it may have been renamed. None if it has been retired."""
    query = select(WorkspaceRow).where(WorkspaceRow.id == workspace_id, ~col(WorkspaceRow.retired))
    return session.exec(query.with_for_update()).first()


def last_runs(session: Session) -> dict[str, datetime]:
    query = select(WorkspaceRow.name, WorkspaceRow.last_run_at, WorkspaceRow.polled_at)
    return {name: max(filter(None, times)) for name, *times in session.exec(query) if any(times)}


def add(session: Session, row: AnnouncedRow | OutboxRow) -> None:
    session.add(row)


def piles(session: Session, *, set_aside: bool = False) -> dict[str, Pile]:
    """By receiver, the messages that are waiting, or those that were set aside."""
    due = func.coalesce(OutboxRow.held_until, OutboxRow.created_at)
    query = select(OutboxRow.receiver, func.count(), func.min(due))
    query = query.where(OutboxRow.set_aside == set_aside).group_by(OutboxRow.receiver)
    return {receiver: Pile(messages, oldest) for receiver, messages, oldest in session.exec(query)}


def first_waiting(session: Session, receiver: str) -> Waiting | None:
    return next(iter(_waiting(session, receiver, limit=1)), None)


def fresh(session: Session, receiver: str, limit: int | None = None) -> list[Waiting]:
    """Those that wait and have not been held for a summary."""
    return _waiting(session, receiver, ~_IS_HELD, limit=limit)


def held(session: Session, receiver: str) -> list[Waiting]:
    return _waiting(session, receiver, _IS_HELD)


def held_about(session: Session, receiver: str, workspaces: Sequence[str]) -> list[Waiting]:
    about = (col(OutboxRow.workspace).in_(names) for names in _chunks(workspaces))
    return [row for condition in about for row in _waiting(session, receiver, _IS_HELD, condition)]


def first_held_until(session: Session, receiver: str) -> datetime | None:
    return session.exec(select(func.min(OutboxRow.held_until)).where(_waits_for(receiver))).one()


def hold(session: Session, ids: Sequence[int], until: datetime) -> None:
    for some in _chunks(ids):
        session.exec(update(OutboxRow).values(held_until=until).where(col(OutboxRow.id).in_(some)))


def remove(session: Session, *ids: int) -> None:
    for some in _chunks(ids):
        session.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(some)))


def count_refusal(session: Session, *ids: int, set_aside: bool) -> None:
    change = update(OutboxRow).values(refusals=OutboxRow.refusals + 1, set_aside=set_aside)
    for some in _chunks(ids):
        session.exec(change.where(col(OutboxRow.id).in_(some)))


def put_back(session: Session) -> int:
    """Queue again whatever was set aside."""
    change = update(OutboxRow).values(refusals=0, set_aside=False, held_until=None)
    return session.exec(change.where(col(OutboxRow.set_aside))).rowcount


def drop_undeliverable(session: Session, receivers: Collection[str], before: datetime) -> int:
    """Delete old messages that were set aside, or whose receiver is not among these."""
    gone = [name for name, pile in piles(session).items() if name not in receivers and pile.oldest < before]
    # If such a receiver returns, it is notified afresh of all that is open.
    session.exec(delete(AnnouncedRow).where(col(AnnouncedRow.receiver).in_(gone)))
    refused = col(OutboxRow.set_aside) & (col(OutboxRow.created_at) < before)
    return session.exec(delete(OutboxRow).where(col(OutboxRow.receiver).in_(gone) | refused)).rowcount


def receivers(session: Session) -> dict[str, ReceiverRow]:
    return {row.name: row for row in session.exec(select(ReceiverRow))}


def recent(session: Session, receiver: str) -> str | None:
    return session.exec(select(ReceiverRow.recent).where(ReceiverRow.name == receiver)).first()


def lock_receiver(session: Session, name: str) -> ReceiverRow:
    """The receiver, created if need be, and held against other writers until the transaction ends."""
    query = select(ReceiverRow).where(ReceiverRow.name == name).with_for_update()
    if receiver := session.exec(query).first():
        return receiver
    insert_if_absent(session, ReceiverRow(name=name))
    return session.exec(query).one()


def lease(receiver: ReceiverRow, holder: str, now: datetime, length: timedelta) -> bool:
    """Take or renew the right to send to a locked receiver."""
    # One that ends too far ahead was taken before the clock was set back.
    taken = receiver.held_until is not None and now < receiver.held_until < now + 10 * length
    if taken and receiver.holder != holder:
        return False
    receiver.holder, receiver.held_until = holder, now + length
    return True


def release(receiver: ReceiverRow, holder: str) -> None:
    if receiver.holder == holder:
        receiver.holder = receiver.held_until = None


def revision(session: Session, now: datetime) -> tuple[object, ...]:
    """Cheap to read, and different after any run, reset, retirement, or start or end of a silence."""
    changes = func.sum(WorkspaceRow.last_seq + WorkspaceRow.resets)
    watched = select(func.count(), changes).where(~col(WorkspaceRow.retired))
    silences = select(func.count(), func.max(SilenceRow.id)).where(SilenceRow.expires_at > now)
    return (*session.exec(watched).one(), *session.exec(silences).one())


def _waits_for(receiver: str) -> ColumnElement[bool]:
    return (col(OutboxRow.receiver) == receiver) & ~col(OutboxRow.set_aside)


def _waiting(
    session: Session, receiver: str, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Waiting]:
    """Oldest first."""
    query = select(OutboxRow.id, OutboxRow.workspace, OutboxRow.message, OutboxRow.refusals)
    query = query.where(_waits_for(receiver), *conditions).order_by(col(OutboxRow.id)).limit(limit)
    return [Waiting(*row) for row in session.exec(query)]


def _chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Both databases limit a statement's parameters."""
    return (values[start : start + MAX_IN_A_STATEMENT] for start in range(0, len(values), MAX_IN_A_STATEMENT))
