"""What the database knows of itself."""

from sqlmodel import Session

from tfwatch.storage.tables import FactRow

KEY_ID = "fingerprint_key_id"


def key_id(session: Session) -> str | None:
    fact = session.get(FactRow, KEY_ID)
    return fact.value if fact else None


def set_key_id(session: Session, value: str) -> None:
    session.merge(FactRow(name=KEY_ID, value=value))
