"""What the database knows of itself."""

from sqlmodel import Session

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import FactRow

KEY_ID = "fingerprint_key_id"


def key_id(session: Session) -> str | None:
    fact = session.get(FactRow, KEY_ID)
    return fact.value if fact else None


def set_key_id(session: Session, value: str) -> None:
    if key_id(session) != value:
        insert_if_absent(session, FactRow(name=KEY_ID, value=value))
        session.get_one(FactRow, KEY_ID).value = value
