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

log = logging.getLogger(__name__)


def follow_state(
    watcher: Watcher, name: str, capture: Capture, lineage_now: Callable[[WorkspaceRow], str | None]
) -> WorkspaceRow | None:
    """The history of the planned state, which has this name from now on. None if the state is new to tfwatch.

    A copy of a state has the same lineage. So a workspace that is still watched gives up its history only
    if `lineage_now` finds that it has another state, or none.
    """
    if not capture.lineage:
        return None
    with watcher.database.reading() as session:
        own = workspaces.named(session, name)
        if own is None or own.lineage == capture.lineage:
            return own
        holders = moves.holders(session, capture.lineage)
        if not own.lineage:
            holders = [each for each in holders if not histories.own_history(session, each, own)]
    holder = _likeliest(watcher, holders, name, capture)
    if holder is None:
        return None
    stays = holder.is_listed and not _folder_has_gone(holder)
    its_state = lineage_now(holder) if stays else ""
    if its_state in (None, capture.lineage):
        return None
    with watcher.database.writing() as session:
        workspaces.lock_list(session)
        heir, current = (workspaces.lock_if_known(session, each.name) for each in (holder, own))
        if (
            not heir
            or not current
            or (heir.id, heir.lineage, current.id) != (holder.id, holder.lineage, own.id)
        ):
            # Another run has moved one of them meanwhile, as when two that were swapped plan at once.
            return current if current and current.lineage == capture.lineage else None
        was, left_behind = heir.name, _blank(heir)
        _move(watcher, session, heir, current)
        if stays and current.lineage and current.lineage == its_state:
            _move(watcher, session, current, workspaces.insert(session, left_behind))
        elif stays:
            workspaces.insert(session, left_behind)
    log.info("%s has the state that %s had, and carries on its history", name, was)
    return heir


def _likeliest(
    watcher: Watcher, holders: Sequence[WorkspaceRow], name: str, capture: Capture
) -> WorkspaceRow | None:
    """Among copies of one state. None if nothing tells the best two apart."""
    if not holders:
        return None
    code = capture.snapshot and code_digest(capture.snapshot, watcher.fingerprinter)

    def likeness(row: WorkspaceRow) -> tuple[float, ...]:
        same_serial = load(row.memory or "{}", WorkspaceMemory).serial == capture.serial
        similar_name = SequenceMatcher(None, row.name, name).ratio()
        return row.code_digest == code, same_serial, row.missing_since is not None, row.retired, similar_name

    best, *others = sorted(holders, key=likeness, reverse=True)
    return None if others and likeness(others[0]) == likeness(best) else best


def _folder_has_gone(row: WorkspaceRow) -> bool:
    """Nothing retires a workspace that came from `scan DIR`."""
    return row.origin == WorkspaceOrigin.DIRECTORY and not Path(str(row.declared_in)).exists()


def _move(watcher: Watcher, session: Session, heir: WorkspaceRow, place: WorkspaceRow) -> None:
    if place.lineage:  # It had another state, whose history may be wanted elsewhere.
        blank, now = _blank(place), watcher.now()
        suffix = f" (until {now:%Y-%m-%d %H:%M:%S})"
        place.name = place.name[: MAX_NAME_LENGTH - len(suffix)] + suffix
        place.missing_since, place.next_run_at, place.former_name = now, None, None
        place = workspaces.insert(session, blank)
    heir.former_name = place.former_name
    histories.join(watcher, session, heir, place)


def _blank(row: WorkspaceRow) -> WorkspaceRow:
    """The same workspace with no history. With no time for its next run, a daemon plans it at once."""
    columns = {name: getattr(row, name) for name in ("name", "former_name", *histories.FROM_THE_CONFIG)}
    del columns["next_run_at"]
    return WorkspaceRow(**columns)
