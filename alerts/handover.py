"""Carry what receivers were notified of from one workspace to another, so that neither is news again."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from tfwatch.alerts.transitions import Notified, NotifiedFinding
from tfwatch.storage import outbox
from tfwatch.storage.database import Session
from tfwatch.storage.tables import AnnouncedRow, WorkspaceRow


def hand_over(session: Session, heir: WorkspaceRow, other: WorkspaceRow, ids: Mapping[int, int]) -> None:
    """Add the other's to the heir's own. `ids` maps those of its findings that go on under another id."""
    own, others = outbox.announced(session, heir.id), outbox.announced(session, other.id)
    for receiver in own.keys() | others.keys():
        first, second = _notified(own.get(receiver)), _notified(others.get(receiver))
        findings = {ids.get(key, key): _renumbered(known, ids) for key, known in first.findings.items()}
        for key, known in second.findings.items():
            was_phantom = key in findings and findings[key].phantom
            findings[key] = replace(known, phantom=known.phantom or was_phantom)
        both = Notified(findings, second.failure or first.failure, heir.resets)
        row = own.get(receiver) or AnnouncedRow(workspace_id=heir.id, receiver=receiver, told="")
        row.told = msgspec.json.encode(both).decode()
        outbox.add(session, row)


def _notified(row: AnnouncedRow | None) -> Notified:
    return msgspec.json.decode(row.told, type=Notified) if row else Notified()


def _renumbered(known: NotifiedFinding, ids: Mapping[int, int]) -> NotifiedFinding:
    item = replace(known.item, id=ids.get(known.item.id, known.item.id))
    edits = {ids.get(key, key): count for key, count in known.outside_edits.items()}
    return replace(known, item=item, outside_edits=edits)
