"""What the database knows of itself."""

import uuid

from sqlmodel import Session

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import FactRow

KEY_ID = "fingerprint_key_id"
WRITE_PROBE = "write_probe"


def key_id(session: Session) -> str | None:
    fact = session.get(FactRow, KEY_ID)
    return fact.value if fact else None


def set_key_id(session: Session, value: str) -> None:
    session.merge(FactRow(name=KEY_ID, value=value))


def probe_write(session: Session) -> None:
    """The value is new each time, since a write that changes nothing succeeds even on a full disk."""
    insert_if_absent(session, FactRow(name=WRITE_PROBE, value=""))
    session.merge(FactRow(name=WRITE_PROBE, value=uuid.uuid4().hex))
