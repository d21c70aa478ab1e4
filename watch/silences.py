"""Mute findings until a date."""

from datetime import timedelta

from tfwatch.config.lists import in_a_line
from tfwatch.findings.cascades import families
from tfwatch.findings.current import read_open_findings
from tfwatch.findings.muting import blamed_paths, covers, own_paths
from tfwatch.findings.real_changes import dotted
from tfwatch.storage import findings, silences, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import find_open_in_one_workspace, find_workspace
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.views import Silences, SilenceView
from tfwatch.watch.watcher import Watcher


def add_silence(watcher: Watcher, request: SilenceRequest) -> Silences:
    """One silence for each open finding that matches, tied to what that finding plans today."""
    now = watcher.now()
    with watcher.database.writing() as session:
        workspace, matching = _matching(session, request)
        added = []
        for finding in matching:
            silence = SilenceRow(
                workspace_id=finding.workspace_id,
                address=finding.address,
                action=finding.diagnosis.action,
                attributes=(request.attribute,) if request.attribute else _own(finding),
                reason=request.reason,
                author=request.author,
                created_at=now,
                expires_at=now + timedelta(seconds=request.seconds),
            )
            silences.add(session, silence)
            added.append(_view(silence, workspace))
        warnings = _left_unmuted(watcher, session, matching)
    return Silences(silences=added, warnings=warnings)


def list_silences(watcher: Watcher, workspace: str | None) -> Silences:
    with watcher.database.reading() as session:
        if workspace is not None:
            find_workspace(session, workspace)
        in_force = silences.in_force(session, watcher.now())
    return Silences(
        silences=[_view(silence, name) for silence, name in in_force if workspace in (None, name)]
    )


def remove_silence(watcher: Watcher, silence_id: int) -> Silences:
    with watcher.database.writing() as session:
        for silence, workspace in silences.in_force(session, watcher.now()):
            if silence.id == silence_id:
                silences.remove(session, silence)
                return Silences(silences=[_view(silence, workspace)])
    raise NotFoundError(f"No silence {silence_id} is in force. `tfwatch silence list` shows those that are.")


def _matching(session: Session, request: SilenceRequest) -> tuple[str, list[Finding]]:
    workspace, addresses = find_open_in_one_workspace(session, request.resource, request.workspace)
    found = [
        f
        for f in findings.open_in(session, [find_workspace(session, workspace).id])
        if f.address in addresses
    ]
    if not request.attribute:
        return workspace, found
    blamed = [f for f in found if any(covers(request.attribute, p) for p in blamed_paths(f.diagnosis))]
    if not blamed:
        known = ", ".join(sorted({path for finding in found for path in _blamed(finding)})) or "no attribute"
        raise NotFoundError(f"{request.resource} is not blamed on {request.attribute}, but on {known}.")
    return workspace, blamed


def _blamed(finding: Finding) -> tuple[str, ...]:
    return tuple(map(dotted, blamed_paths(finding.diagnosis)))


def _own(finding: Finding) -> tuple[str, ...]:
    return tuple(map(dotted, own_paths(finding.diagnosis)))


def _left_unmuted(watcher: Watcher, session: Session, silenced: list[Finding]) -> list[str]:
    """Whoever adds a silence should know at once of the real changes that will go on alerting."""
    workspace = workspaces.by_id(session, silenced[0].workspace_id)
    (current,) = read_open_findings(session, [workspace], watcher.settings.ignore, watcher.now())
    ids = {finding.id for finding in silenced}
    warnings = []
    for root, cascade in families(current.findings):
        for finding in (root, *cascade):
            if finding.id in current.silenced or ids.isdisjoint((finding.id, root.id)):
                continue
            if riders := sorted(set(_blamed(finding)) - set(_own(finding))):
                warnings.append(
                    f"{finding.address} is not muted while a real change rides along: "
                    f"{in_a_line(riders, 3)}. Apply that, or silence it too, with --attribute."
                )
            elif root.id in current.silenced:
                warnings.append(f"{finding.address} has a change of its own, and is not muted with its root.")
    return warnings


def _view(silence: SilenceRow, workspace: str) -> SilenceView:
    return SilenceView(
        id=silence.id,
        workspace=workspace,
        address=silence.address,
        action=silence.action,
        attributes=silence.attributes,
        reason=silence.reason,
        author=silence.author,
        created=silence.created_at,
        expires=silence.expires_at,
    )
