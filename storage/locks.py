"""Locks that last as long as a transaction, for what has no single row to lock."""

import hashlib

from sqlalchemy import func, select
from sqlmodel import Session


def hold(session: Session, name: str) -> None:
    """SQLite needs none: it has one writer at a time."""
    if session.get_bind().dialect.name == "postgresql":
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        session.scalar(select(func.pg_advisory_xact_lock(key)))
