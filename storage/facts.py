"""What the database knows of itself."""

import uuid
from collections.abc import Iterable

from sqlmodel import Session, col, delete, select

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import FactRow

KEY_ID = "fingerprint_key_id"
WRITE_PROBE = "write_probe"
WORKSPACE_LIST = "terraform_workspaces:"  # Then a root module's key.


def key_id(session: Session) -> str | None:
    fact = session.get(FactRow, KEY_ID)
    return fact.value if fact else None


def set_key_id(session: Session, value: str) -> None:
    session.merge(FactRow(name=KEY_ID, value=value))


def probe_write(session: Session) -> None:
    """The value is new each time, since a write that changes nothing succeeds even on a full disk."""
    insert_if_absent(session, FactRow(name=WRITE_PROBE, value=""))
    session.merge(FactRow(name=WRITE_PROBE, value=uuid.uuid4().hex))


def workspace_lists(session: Session) -> dict[str, str]:
    rows = session.exec(select(FactRow).where(col(FactRow.name).startswith(WORKSPACE_LIST, autoescape=True)))
    return {row.name.removeprefix(WORKSPACE_LIST): row.value for row in rows}


def set_workspace_list(session: Session, key: str, value: str) -> None:
    insert_if_absent(session, FactRow(name=WORKSPACE_LIST + key, value=value))
    session.merge(FactRow(name=WORKSPACE_LIST + key, value=value))


def remove_workspace_lists(session: Session, keys: Iterable[str]) -> None:
    for key in keys:
        session.exec(delete(FactRow).where(col(FactRow.name) == WORKSPACE_LIST + key))
