"""When two histories are joined, an open finding of the first may have a twin in the second."""

from datetime import datetime

from tfwatch.diagnosis import relocation
from tfwatch.diagnosis.memory import WorkspaceMemory, load
from tfwatch.diagnosis.model import Key
from tfwatch.storage import memories, moves, silences
from tfwatch.storage.database import Session
from tfwatch.storage.tables import FindingRow, WorkspaceRow
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.wide_silences import is_same_fault, regroup


def carry_on(watcher: Watcher, session: Session, old: WorkspaceRow, new: WorkspaceRow) -> dict[int, int]:
    """Each of the old workspace's open findings goes on as its twin, or has ended. Returns the twins' ids."""
    first = moves.first_success(session, new.id, complete=True)
    twins = {
        Key(each.address, each.deposed): each
        for each in memories.open_findings(session, new.id).values()
        if first is None or each.first_seq <= first.seq
    }
    moves.end_spans(session, old)
    ids, unaltered, ended, regrouped = {}, set[str | None]({None}), set(), set()
    for finding in sorted(memories.open_findings(session, old.id).values(), key=_is_in_a_cascade):
        twin = twins.get(Key(finding.address, finding.deposed))
        if twin is None or twin.diagnosis.action != finding.diagnosis.action:
            if ended_at := twin.first_seen if twin else first and first.at:
                _resolve(finding, ended_at)
                ended.add(finding.address)
            continue
        if finding.group_id and twin.group_id and is_same_fault(finding.diagnosis, twin.diagnosis):
            regrouped.add((finding.group_id, twin.group_id))
        earlier = (finding.diagnosis, _as_if_planned_in(watcher, new, old, finding))
        later = (twin.diagnosis, twin.memory or "{}")
        if finding.diagnosis.root in unaltered and relocation.is_same_change(earlier[1], later[1]):
            unaltered.add(finding.address)
        same_change = finding.address in unaltered
        twin.diagnosis, twin.memory = relocation.continued(earlier, later, same_change=same_change)
        twin.runs += finding.runs
        twin.first_seen = finding.first_seen
        twin.first_seq = finding.first_seq - old.last_seq  # Every number of the new one's is about to grow.
        ids[finding.id] = twin.id
        moves.fold(session, finding, twin)
    _end_silences(session, old, ended)
    regroup(session, new, regrouped, watcher.now())
    return ids


def resolve_all(session: Session, workspace: WorkspaceRow, now: datetime) -> None:
    moves.end_spans(session, workspace)
    findings = memories.open_findings(session, workspace.id).values()
    for finding in findings:
        _resolve(finding, now)
    _end_silences(session, workspace, {finding.address for finding in findings})


def _is_in_a_cascade(finding: FindingRow) -> bool:
    return finding.diagnosis.root is not None


def _resolve(finding: FindingRow, at: datetime) -> None:
    finding.resolved_at, finding.memory = at, None


def _end_silences(session: Session, workspace: WorkspaceRow, addresses: set[str]) -> None:
    for silence in silences.of_workspace(session, workspace.id):
        if silence.address in addresses:
            silences.remove(session, silence)


def _as_if_planned_in(watcher: Watcher, new: WorkspaceRow, old: WorkspaceRow, finding: FindingRow) -> str:
    memory = finding.memory or "{}"
    if old.code_digest is None or old.code_digest != new.code_digest:
        return memory
    last, now = (load(each.memory or "{}", WorkspaceMemory) for each in (old, new))
    return relocation.restamped(memory, last, now.source, watcher.fingerprinter)
