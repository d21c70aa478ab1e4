"""Give a workspace's history another name, followed by the few runs that the name has had already."""

from datetime import timedelta

from tfwatch.alerts.handover import hand_over
from tfwatch.diagnosis import relocation
from tfwatch.diagnosis.memory import WorkspaceMemory, load
from tfwatch.diagnosis.model import Key
from tfwatch.storage import memories, moves, silences
from tfwatch.storage.database import Session
from tfwatch.storage.tables import FindingRow, WorkspaceRow
from tfwatch.storage.totals import Total
from tfwatch.watch.watcher import Watcher

# A workspace that has planned for longer has a history of its own.
NEW_FOR = timedelta(days=7)

FROM_THE_CONFIG = (
    *("origin", "declared_in", "labels", "timeout_seconds"),
    *("retired", "missing_since", "next_run_at", "last_job"),
)
_FROM_THE_LAST_RUN = (
    *("last_run_at", "last_result", "last_digest", "warnings"),
    *("failure", "failure_streak", "failing_since"),
)
_FROM_THE_LAST_PLAN = ("last_success_at", "memory", "lineage", "resources", "code_digest")


def own_history(session: Session, old: WorkspaceRow, new: WorkspaceRow) -> str | None:
    """Why the new workspace's runs are not simply the old one's next, if they are not."""
    first = moves.first_success(session, new.id)
    if first is None or new.last_success_at is None:
        return None
    if old.last_success_at and first.at < old.last_success_at:
        return f"it was planned before the last plan of {old.name}"
    if new.last_success_at - first.at > NEW_FOR:
        return f"it has been planned for more than {NEW_FOR.days} days"
    return None


def join(watcher: Watcher, session: Session, old: WorkspaceRow, new: WorkspaceRow) -> None:
    """Both are locked. The old row lives on under the new name, and no run is lost."""
    ids = _join_findings(watcher, session, old, new) if new.last_success_at else {}
    hand_over(session, old, new, ids)
    moves.append(session, old, new)
    taken = (
        *(() if new.retired else FROM_THE_CONFIG),
        *(_FROM_THE_LAST_RUN if new.last_seq else ()),
        *(_FROM_THE_LAST_PLAN if new.last_success_at else ()),
    )
    for column in taken:
        setattr(old, column, getattr(new, column))
    old.last_seq += new.last_seq
    old.had_state |= new.had_state
    old.totals = old.totals | {
        result: old.totals.get(result, Total()).plus(total) for result, total in new.totals.items()
    }
    set_name(session, old, new.name)


def set_name(session: Session, row: WorkspaceRow, name: str) -> None:
    """The name stops standing for any workspace that once had it."""
    if earlier := moves.renamed(session).get(name):
        earlier.former_name = None
    row.name = name
    session.flush()


def _join_findings(
    watcher: Watcher, session: Session, old: WorkspaceRow, new: WorkspaceRow
) -> dict[int, int]:
    """Each open finding goes on as its twin under the new name, or has ended. Returns the twins' ids."""
    first = moves.first_success(session, new.id, complete=True)
    twins = {
        Key(each.address, each.deposed): each
        for each in memories.open_findings(session, new.id).values()
        if first is None or each.first_seq <= first.seq
    }
    moves.end_spans(session, old)
    ids, altered, ended = {}, set(), set()
    roots_first = sorted(
        memories.open_findings(session, old.id).values(), key=lambda f: bool(f.diagnosis.root)
    )
    for finding in roots_first:
        twin = twins.get(Key(finding.address, finding.deposed))
        if twin and twin.diagnosis.action == finding.diagnosis.action:
            memory = _as_if_planned_in(watcher, new, old, finding)
            if finding.diagnosis.root in altered or not relocation.is_same_change(
                memory, twin.memory or "{}"
            ):
                altered.add(finding.address)
            twin.diagnosis, twin.memory = relocation.continued(
                (finding.diagnosis, memory),
                (twin.diagnosis, twin.memory or "{}"),
                same_change=finding.address not in altered,
            )
            twin.runs += finding.runs
            # Its number is about to grow by the old workspace's runs.
            twin.first_seen, twin.first_seq = finding.first_seen, finding.first_seq - old.last_seq
            ids[finding.id] = twin.id
            moves.fold(session, finding, twin)
        elif seen_at := (twin.first_seen if twin else first and first.at):
            finding.resolved_at, finding.memory = seen_at, None
            altered.add(finding.address)
            ended.add(finding.address)
    for silence in silences.of_workspace(session, old.id):
        if silence.address in ended:
            silences.remove(session, silence)
    return ids


def _as_if_planned_in(watcher: Watcher, new: WorkspaceRow, old: WorkspaceRow, finding: FindingRow) -> str:
    memory = finding.memory or "{}"
    if old.code_digest is None or old.code_digest != new.code_digest:
        return memory
    last, now = (load(each.memory or "{}", WorkspaceMemory) for each in (old, new))
    return relocation.restamped(memory, last, now.source, watcher.fingerprinter)
