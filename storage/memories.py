"""What the diagnosis asked to have kept about a workspace's open findings."""

from sqlmodel import Session, col, select

from tfwatch.diagnosis.model import Key
from tfwatch.storage.tables import FindingRow


def recall(session: Session, workspace_id: int) -> dict[Key, str]:
    query = select(FindingRow.address, FindingRow.deposed, FindingRow.memory).where(
        FindingRow.workspace_id == workspace_id, col(FindingRow.resolved_at).is_(None)
    )
    return {Key(address, deposed): memory for address, deposed, memory in session.exec(query) if memory}
