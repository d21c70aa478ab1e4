"""A group's id changes when its code moves to another folder. Its issue goes along."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from tfwatch.alerts.receivers.issues.members import MAX_WAIT
from tfwatch.alerts.receivers.issues.state import Fault, Move, RepositoryState
from tfwatch.findings.current import OpenFindings
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


def follow_moves(state: RepositoryState, workspaces: Sequence[OpenFindings], now: datetime) -> None:
    """An issue takes the new id once its old group is empty, which may take a plan of each workspace."""
    reach = defaultdict(list)
    for current in workspaces:
        for group in {finding.group for finding in current.findings}:
            reach[group].append(current.workspace)
    roots = [finding for current in workspaces for finding in current.findings if not finding.diagnosis.root]
    moves, state.moves = _moves(state, roots, now) | state.moves, {}
    for group, move in moves.items():
        numbers = state.by_group()
        known = state.issues.get(numbers.get(move.origin, 0))
        if known is None or known.marker.ended or group in numbers or group not in reach:
            continue
        if move.origin not in reach:
            state.issues[numbers[move.origin]] = replace(known, marker=replace(known.marker, group=group))
        elif any(_may_follow(workspace, move, now) for workspace in reach[move.origin]):
            state.moves[group] = move


def faults(findings: Iterable[Finding]) -> dict[int, Fault]:
    return {finding.id: _fault(finding) for finding in findings}


def _moves(state: RepositoryState, findings: Iterable[Finding], now: datetime) -> dict[str, Move]:
    """Only a move changes the group of a finding that is otherwise the same."""
    return {
        finding.group: Move(before.group, now)
        for finding in findings
        if (before := state.faults.get(finding.id))
        and before.group != finding.group
        and replace(before, group=finding.group) == _fault(finding)
    }


def _fault(finding: Finding) -> Fault:
    diagnosis = finding.diagnosis
    return Fault(finding.group, diagnosis.action, tuple(diagnosis.attributes), diagnosis.cause)


def _may_follow(workspace: WorkspaceRow, move: Move, now: datetime) -> bool:
    has_planned_since = workspace.last_success_at is not None and workspace.last_success_at > move.seen_at
    return not has_planned_since and now < move.seen_at + MAX_WAIT
