"""Locks that last as long as a transaction, for what has no single row to lock."""

import hashlib

from sqlalchemy import text
from sqlmodel import Session


def hold(session: Session, *names: str) -> None:
    """SQLite needs none: it has one writer at a time. Everyone takes several in the same order."""
    if session.get_bind().dialect.name == "postgresql":
        query = "SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(:keys AS bigint[])) AS key"
        session.connection().execute(text(query), {"keys": sorted(map(_key, names))})


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
