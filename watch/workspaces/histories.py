"""Give a workspace's history another name, followed by the few runs that the name has had already."""

from datetime import timedelta

from tfwatch.alerts.handover import hand_over
from tfwatch.storage import moves
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.storage.totals import Total
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import twins, wide_silences

# A workspace that has planned for longer has a history of its own.
NEW_FOR = timedelta(days=7)

FROM_THE_CONFIG = (
    *("origin", "declared_in", "labels", "timeout_seconds"),
    *("retired", "missing_since", "next_run_at", "last_job"),
)
_FROM_THE_LAST_RUN = (
    *("last_run_at", "last_result", "last_digest", "warnings", "cursor", "polled_at"),
    *("failure", "failure_streak", "failing_since"),
)
_FROM_THE_LAST_PLAN = ("last_success_at", "memory", "lineage", "resources", "ids_digest", "code_digest")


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
    wide_silences.follow_name(session, old, new.name, watcher.now())
    # Until the state has been moved too, a plan creates everything, which says nothing of the old findings.
    has_newer_plan = new.last_success_at is not None and (new.had_state or not old.had_state)
    ids = {}
    if has_newer_plan:
        ids = twins.carry_on(watcher, session, old, new)
    elif new.last_success_at:
        moves.end_spans(session, old)
        twins.resolve_all(session, new, watcher.now())
    hand_over(session, old, new, ids)
    moves.append(session, old, new)
    taken = (
        *(() if new.retired else FROM_THE_CONFIG),
        *(_FROM_THE_LAST_RUN if new.last_seq else ()),
        *(_FROM_THE_LAST_PLAN if has_newer_plan else ()),
    )
    for column in taken:
        setattr(old, column, getattr(new, column))
    old.last_seq += new.last_seq
    old.had_state |= new.had_state
    old.totals = old.totals | {
        result: old.totals.get(result, Total()).plus(total) for result, total in new.totals.items()
    }
    _take_name(session, old, new.name)


def set_name(watcher: Watcher, session: Session, row: WorkspaceRow, name: str) -> None:
    """For a name that no workspace has."""
    wide_silences.follow_name(session, row, name, watcher.now())
    _take_name(session, row, name)


def _take_name(session: Session, row: WorkspaceRow, name: str) -> None:
    """The name stops standing for any workspace that once had it."""
    if earlier := moves.renamed(session).get(name):
        earlier.former_name = None
    row.name = name
    session.flush()
