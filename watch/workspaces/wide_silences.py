"""A silence for a group or a glob goes on covering a finding whose workspace moves out from under it."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from tfwatch.config.patterns import is_glob, matches
from tfwatch.diagnosis.model import Diagnosis, Key, Outcome
from tfwatch.findings.muting import confine, muted, reaches
from tfwatch.storage import findings, moves, silences
from tfwatch.storage.database import Session
from tfwatch.storage.tables import SilenceRow, WorkspaceRow


def follow_name(session: Session, row: WorkspaceRow, name: str, now: datetime) -> None:
    """Call it before the workspace takes the name."""
    for silence in _reaching(session, row, now):
        if silence.workspace_id or (silence.workspaces == row.name and not is_glob(row.name)):
            confine(silence, row.id, name)
        elif not matches(str(silence.workspaces), name) and muted(
            findings.open_in(session, [row.id]), [silence], ()
        ):
            _copy(session, silence, row.id, name, silence.group_id)


def follow_groups(
    session: Session, row: WorkspaceRow, outcomes: Mapping[Key, Outcome], now: datetime
) -> None:
    """Call it before the outcomes are entered. A group's id depends on where its module lies."""
    if not outcomes or not any(silence.group_id for silence in _reaching(session, row, now)):
        return
    known = {Key(each.address, each.deposed): each for each in findings.open_in(session, [row.id])}
    regrouped = {
        (last.group, outcome.group.id(row.name))
        for key, outcome in outcomes.items()
        if (last := known.get(key))
        and not outcome.supersedes
        and is_same_fault(last.diagnosis, outcome.diagnosis)
    }
    regroup(session, row, regrouped, now)


def is_same_fault(before: Diagnosis, after: Diagnosis) -> bool:
    """Whether only a move can have changed the group. A cascade is hidden with its root."""
    return not before.root and (before.attributes, before.cause) == (after.attributes, after.cause)


def regroup(session: Session, row: WorkspaceRow, changes: Iterable[tuple[str, str]], now: datetime) -> None:
    """Each change is the id that a finding's group had, and the one that it has now."""
    reaching = _reaching(session, row, now)
    silenced = {silence.group_id for silence in reaching}
    for before, after in sorted(changes):
        for silence in reaching:
            if silence.group_id == before and after not in silenced:
                _copy(session, silence, row.id, row.name, after)


def _reaching(session: Session, row: WorkspaceRow, now: datetime) -> list[SilenceRow]:
    return [silence for silence in moves.wide_silences(session, now) if reaches(silence, row)]


def _copy(session: Session, silence: SilenceRow, workspace_id: int, name: str, group: str | None) -> None:
    """For that workspace alone."""
    columns = {column: getattr(silence, column) for column in SilenceRow.model_fields if column != "id"}
    copy = SilenceRow(**columns)
    copy.group_id = group
    confine(copy, workspace_id, name)
    silences.add(session, copy)
