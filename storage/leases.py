"""Whose turn it is, among the machines that share a PostgreSQL database.

A turn is a row and not a lock, so that it outlives a restart of the server. It lapses by the server's clock.
"""

from datetime import timedelta

from sqlalchemy import column, delete, func, table, update
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session

from tfwatch.storage.tables import Row

# A machine that has been silent for this long is taken for dead.
TERM = timedelta(seconds=40)

TURN = table("turn", column("name"), column("holder"), column("renewed_at"))


def take(session: Session, name: str, holder: str) -> bool:
    """Begin a turn, or extend the holder's own. False while it is someone else's."""
    own = {"holder": holder, "renewed_at": func.clock_timestamp()}
    free = (TURN.c.holder == holder) | (TURN.c.renewed_at < func.now() - TERM)
    claim = insert(TURN).values(name=name, **own)
    claim = claim.on_conflict_do_update(index_elements=["name"], set_=own, where=free)
    return session.scalar(claim.returning(TURN.c.name)) is not None


def renew(session: Session, name: str, holder: str) -> bool:
    """False if anyone else has had a turn since the holder's began."""
    own = update(TURN).where(TURN.c.name == name, TURN.c.holder == holder)
    return session.exec(own.values(renewed_at=func.clock_timestamp())).rowcount == 1


def renew_beside(row: Row, name: str, holder: str) -> bool:
    """Renew in the transaction that is writing `row`, so that nobody takes over before that commits."""
    session = Session.object_session(row)
    return isinstance(session, Session) and renew(session, name, holder)


def give_up(session: Session, name: str, holder: str) -> None:
    session.exec(delete(TURN).where(TURN.c.name == name, TURN.c.holder == holder))
