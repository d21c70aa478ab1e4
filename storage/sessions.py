"""The sessions of people who have signed in."""

from datetime import datetime

from sqlalchemy import delete
from sqlmodel import Session, col, select

from tfwatch.storage.tables import SessionRow


def find(session: Session, session_id: str, now: datetime) -> SessionRow | None:
    query = select(SessionRow).where(SessionRow.id == session_id, SessionRow.expires_at > now)
    return session.exec(query).first()


def remove(session: Session, session_id: str) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.id) == session_id))


def remove_expired(session: Session, now: datetime) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.expires_at) <= now))
