"""Leases, among the machines that share a PostgreSQL database.

A lease is a row and not a lock, so that it outlives a restart of the server. It lapses by the server's clock.
"""

from datetime import timedelta

from sqlalchemy import column, delete, func, table, update
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session

# A machine that has been silent for this long is taken for dead.
TERM = timedelta(seconds=40)

LEASE = table("turn", column("name"), column("holder"), column("renewed_at"))


def take(session: Session, name: str, holder: str) -> bool:
    """Begin a lease, or extend the holder's own. False while it is someone else's."""
    own = {"holder": holder, "renewed_at": func.clock_timestamp()}
    free = (LEASE.c.holder == holder) | (LEASE.c.renewed_at < func.now() - TERM)
    claim = insert(LEASE).values(name=name, **own)
    claim = claim.on_conflict_do_update(index_elements=["name"], set_=own, where=free)
    return session.scalar(claim.returning(LEASE.c.name)) is not None


def renew(session: Session, name: str, holder: str) -> bool:
    """False if anyone else has held it since the holder's began."""
    own = update(LEASE).where(LEASE.c.name == name, LEASE.c.holder == holder)
    return session.exec(own.values(renewed_at=func.clock_timestamp())).rowcount == 1


def give_up(session: Session, name: str, holder: str) -> None:
    session.exec(delete(LEASE).where(LEASE.c.name == name, LEASE.c.holder == holder))
