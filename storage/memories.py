"""What the diagnosis asked to have kept about a workspace's open findings."""

from datetime import datetime

from sqlmodel import Session, col, select

from tfwatch.diagnosis.model import Key
from tfwatch.storage.tables import FindingRow

_IS_OPEN = col(FindingRow.resolved_at).is_(None)


def recall(session: Session, workspace_id: int, resolved_at: datetime | None = None) -> dict[Key, str]:
    """Of the open findings, or else of those that an apply resolved at that time."""
    columns = select(FindingRow.address, FindingRow.deposed, FindingRow.memory)
    found = session.exec(
        columns.where(FindingRow.workspace_id == workspace_id, FindingRow.resolved_at == resolved_at)
    )
    return {Key(address, deposed): memory for address, deposed, memory in found if memory}


def open_findings(session: Session, workspace_id: int) -> dict[int, FindingRow]:
    """Whole rows by id, to change while the workspace is locked."""
    found = session.exec(select(FindingRow).where(FindingRow.workspace_id == workspace_id, _IS_OPEN))
    return {row.id: row for row in found}


def of_open_finding(session: Session, finding_id: int) -> str | None:
    return session.exec(select(FindingRow.memory).where(FindingRow.id == finding_id, _IS_OPEN)).first()
