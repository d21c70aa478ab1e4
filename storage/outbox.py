"""Statements about receivers: what each was notified of, what waits for it, and who may send to it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import AnnouncedRow, OutboxRow, ReceiverRow, SilenceRow, WorkspaceRow


class Pile(NamedTuple):
    messages: int
    oldest: datetime


def announced(session: Session, workspace_id: int) -> dict[str, AnnouncedRow]:
    """By receiver. The workspace's lock covers these rows."""
    query = select(AnnouncedRow).where(AnnouncedRow.workspace_id == workspace_id)
    return {row.receiver: row for row in session.exec(query)}


def add(session: Session, row: AnnouncedRow | OutboxRow) -> None:
    session.add(row)


def piles(session: Session, *, set_aside: bool = False) -> dict[str, Pile]:
    """By receiver, the messages that are waiting, or those that were set aside."""
    query = select(OutboxRow.receiver, func.count(), func.min(OutboxRow.created_at))
    query = query.where(OutboxRow.set_aside == set_aside).group_by(OutboxRow.receiver)
    return {receiver: Pile(messages, oldest) for receiver, messages, oldest in session.exec(query)}


def first_waiting(session: Session, receiver: str) -> OutboxRow | None:
    query = select(OutboxRow).where(OutboxRow.receiver == receiver, ~col(OutboxRow.set_aside))
    return session.exec(query.order_by(col(OutboxRow.id)).limit(1)).first()


def remove(session: Session, message_id: int) -> None:
    session.exec(delete(OutboxRow).where(col(OutboxRow.id) == message_id))


def count_refusal(session: Session, message_id: int, *, set_aside: bool) -> None:
    change = update(OutboxRow).values(refusals=OutboxRow.refusals + 1, set_aside=set_aside)
    session.exec(change.where(col(OutboxRow.id) == message_id))


def put_back(session: Session) -> int:
    """Queue again whatever was set aside."""
    change = update(OutboxRow).values(refusals=0, set_aside=False)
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
