"""A history follows its state, which is known by its lineage, to whichever workspace plans it now."""

import logging
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from tfwatch.config.fields import MAX_NAME_LENGTH
from tfwatch.diagnosis.memory import WorkspaceMemory, load
from tfwatch.diagnosis.relocation import code_digest
from tfwatch.plans.capture import Capture
from tfwatch.storage import moves, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import histories
from tfwatch.watch.workspaces.retirement import MAX_HOLD

log = logging.getLogger(__name__)


def follow_state(
    watcher: Watcher, name: str, capture: Capture, lineage_now: Callable[[WorkspaceRow], str | None]
) -> WorkspaceRow | None:
    """The history to record this plan in, if its state decides that. It has this name from now on.

    A copy of a state has the same lineage. So a workspace that is still watched gives up its history only
    if `lineage_now` finds that it has another state, or none.
    """
    if not capture.lineage:
        return None
    code = code_digest(capture.snapshot, watcher.fingerprinter) if capture.snapshot else None
    ids = capture.ids_digest and watcher.fingerprinter(capture.ids_digest)
    with watcher.database.reading() as session:
        own = workspaces.named(session, name)
        if own is None or own.lineage == capture.lineage:
            return own
        holders = moves.holders(session, capture.lineage)
        if not holders and ids and code:  # A migration to another backend may give a state a new lineage.
            if own.ids_digest == ids:
                return own
            holders = moves.gone_with(session, ids, code)
        if not own.lineage:
            holders = [each for each in holders if not histories.own_history(session, each, own)]
    if holder := _likeliest(holders, name, code, capture.serial):
        stays = holder.is_listed and not _folder_has_gone(holder)
        its_state = lineage_now(holder) if stays else ""
        if its_state in (None, capture.lineage):
            return None
        return _take_over(watcher, own, holder, its_state if stays else None)
    is_another_stack = own.lineage and not holders and own.code_digest != code
    return _make_way(watcher, own) if is_another_stack else None


def _take_over(
    watcher: Watcher, own: WorkspaceRow, holder: WorkspaceRow, holders_state: str | None
) -> WorkspaceRow | None:
    """A holder that is still there, with `holders_state`, starts afresh or takes the other's history."""
    with watcher.database.writing() as session:
        workspaces.lock_list(session)
        heir, place = _lock_if_same(session, holder), _lock_if_same(session, own)
        if not (heir and place):  # Another run was first, as when two that were swapped plan at once.
            current = workspaces.named(session, own.name)
            return current if current and current.lineage == holder.lineage else None
        left_behind = _blank(heir)
        _move(watcher, session, heir, _set_aside(watcher, session, place) if place.lineage else place)
        if holders_state is not None:
            workspaces.insert(session, left_behind)
        if holders_state and holders_state == own.lineage:
            _move(watcher, session, place, left_behind)
    log.info("%s has the state that %s had, and carries on its history", own.name, holder.name)
    return heir


def _make_way(watcher: Watcher, own: WorkspaceRow) -> WorkspaceRow | None:
    """The name has a state that tfwatch has never seen. A new workspace may have the one that it had."""
    with watcher.database.writing() as session:
        workspaces.lock_list(session)
        place = _lock_if_same(session, own)
        if place and moves.has_newcomer(session, own.declared_in, watcher.now() - MAX_HOLD):
            return _set_aside(watcher, session, place)
        return None


def _lock_if_same(session: Session, seen: WorkspaceRow) -> WorkspaceRow | None:
    row = workspaces.lock_if_known(session, seen.name)
    return row if row and (row.id, row.lineage) == (seen.id, seen.lineage) else None


def _likeliest(
    holders: Sequence[WorkspaceRow], name: str, code: str | None, serial: int | None
) -> WorkspaceRow | None:
    """Among copies of one state. None if nothing tells the best two apart."""

    def likeness(row: WorkspaceRow) -> tuple[float, ...]:
        same_serial = load(row.memory or "{}", WorkspaceMemory).serial == serial
        similar_name = SequenceMatcher(None, row.name, name).ratio()
        return row.code_digest == code, same_serial, row.missing_since is not None, row.retired, similar_name

    best = max(map(likeness, holders), default=None)
    winners = [row for row in holders if likeness(row) == best]
    return winners[0] if len(winners) == 1 else None


def _folder_has_gone(row: WorkspaceRow) -> bool:
    """Nothing retires a workspace that came from `scan DIR`."""
    return row.origin == WorkspaceOrigin.DIRECTORY and not Path(str(row.declared_in)).exists()


def _move(watcher: Watcher, session: Session, heir: WorkspaceRow, place: WorkspaceRow) -> None:
    heir.former_name = place.former_name
    histories.join(watcher, session, heir, place)


def _set_aside(watcher: Watcher, session: Session, row: WorkspaceRow) -> WorkspaceRow:
    """Its history waits under another name for a workspace with its state. Returns what takes its place."""
    blank, now = _blank(row), watcher.now()
    suffix = f" (until {now:%Y-%m-%d %H:%M:%S})"
    histories.set_name(watcher, session, row, row.name[: MAX_NAME_LENGTH - len(suffix)] + suffix)
    row.missing_since, row.next_run_at, row.former_name = now, None, None
    return workspaces.insert(session, blank)


def _blank(row: WorkspaceRow) -> WorkspaceRow:
    """The same workspace with no history. With no time for its next run, a daemon plans it at once."""
    columns = {name: getattr(row, name) for name in ("name", "former_name", *histories.FROM_THE_CONFIG)}
    del columns["next_run_at"]
    return WorkspaceRow(**columns)
