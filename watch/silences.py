"""Mute findings until a date."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta

from tfwatch.config.alerting import Ignore
from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line
from tfwatch.config.patterns import matches
from tfwatch.diagnosis.masking import without_passwords
from tfwatch.findings.cascades import families, family_of
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.findings.muting import behind, blamed_paths, confine, covers, own_paths, reaches
from tfwatch.findings.real_changes import dotted
from tfwatch.storage import findings, silences, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import find_open_in_one_workspace, find_resources, find_workspace, find_workspaces
from tfwatch.watch.queries.groups import find_group, members_in
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.views import FindingView, Silences, SilenceView
from tfwatch.watch.watcher import Watcher

ANY = "*"
NO_DELETES = "A delete is silenced only in one workspace: `tfwatch silence add RESOURCE -w NAME`."


def add_silence(watcher: Watcher, request: SilenceRequest) -> Silences:
    """Tied to what is planned today: one for a group, or for each finding or each address that matches."""
    now = watcher.now()
    with watcher.database.writing() as session:
        if request.group is not None:
            matching = members_in(session, find_group(watcher, session, request.group), request.workspace)
            added = [_for_group(matching, request)]
            if request.workspace and not _names_many(session, request.workspace):
                confine(added[0], matching[0].workspace_id, request.workspace)
        elif _names_many(session, request.workspace):
            matching = _matching(watcher, session, request, many=True)
            added = _for_addresses(matching, request)
        else:
            matching = _matching(watcher, session, request, many=False)
            added = _for_findings(matching, request)
        for silence in added:
            silence.created_at, silence.expires_at = now, now + timedelta(seconds=request.seconds)
            silences.add(session, silence)

        rows = [workspaces.by_id(session, each) for each in {finding.workspace_id for finding in matching}]
        current = read_open_findings(session, rows, watcher.settings.ignore, now)
        views = [_view(silence, silence.workspaces or rows[0].name) for silence in added]
        return Silences(silences=views, warnings=list(_left_unmuted(current, {each.id for each in matching})))


def list_silences(watcher: Watcher, workspace: str | None) -> Silences:
    with watcher.database.reading() as session:
        in_force = silences.in_force(session, watcher.now())
        if workspace is not None:
            rows = find_workspaces(session, workspace)
            in_force = [each for each in in_force if any(reaches(each[0], row) for row in rows)]
    return Silences(silences=[_view(silence, name) for silence, name in in_force])


def muted_by(watcher: Watcher, finding: FindingView) -> tuple[list[SilenceView], list[Ignore]]:
    """Its own silences and rules, and those of the root that it is muted with."""
    with watcher.database.reading() as session:
        workspace = find_workspace(session, finding.workspace)
        (current,) = read_open_findings(session, [workspace], watcher.settings.ignore, watcher.now())
        in_force = [each for each in silences.in_force(session, watcher.now()) if reaches(each[0], workspace)]
    stored = next((each for each in current.findings if each.id == finding.id), None)
    if stored is None or stored.id not in current.silenced:
        return [], []
    root = family_of(stored, current.findings).root
    rules = [rule for rule in watcher.settings.ignore if matches(rule.workspace, workspace.name)]
    own, own_rules = behind(stored, root, [silence for silence, _ in in_force], rules)
    return [_view(silence, name) for silence, name in in_force if silence in own], own_rules


def remove_silence(watcher: Watcher, silence_id: int) -> Silences:
    with watcher.database.writing() as session:
        for silence, workspace in silences.in_force(session, watcher.now()):
            if silence.id == silence_id:
                silences.remove(session, silence)
                return Silences(silences=[_view(silence, workspace)])
    raise NotFoundError(f"No silence {silence_id} is in force. `tfwatch silence list` shows those that are.")


def _names_many(session: Session, typed: str | None) -> bool:
    """Whether it is a glob, and no workspace's name."""
    return typed is not None and find_workspaces(session, typed)[0].name != typed


def _matching(watcher: Watcher, session: Session, request: SilenceRequest, *, many: bool) -> list[Finding]:
    typed = request.resource or ""
    if many:
        resources = set(find_resources(session, typed, request.workspace, watcher.mask, only_open=True))
    else:
        name, addresses = find_open_in_one_workspace(session, typed, request.workspace, watcher.mask)
        resources = {findings.Resource(name, address) for address in addresses}
    names = {row.id: row.name for row in workspaces.every(session, {each.workspace for each in resources})}
    found = [f for f in findings.open_in(session, names) if (names[f.workspace_id], f.address) in resources]
    if not request.attribute:
        return found
    blamed = [f for f in found if any(covers(request.attribute, p) for p in blamed_paths(f.diagnosis))]
    if not blamed:
        known = ", ".join(sorted({path for finding in found for path in _blamed(finding)})) or "no attribute"
        raise NotFoundError(
            f"{without_passwords(typed)} is not blamed on {request.attribute}, but on {known}."
        )
    return blamed


def _for_findings(matching: Iterable[Finding], request: SilenceRequest) -> list[SilenceRow]:
    return [
        SilenceRow(
            workspace_id=finding.workspace_id,
            address=finding.address,
            action=finding.diagnosis.action,
            attributes=_attributes(finding, request),
            reason=request.reason,
            author=request.author,
        )
        for finding in matching
    ]


def _for_addresses(matching: Iterable[Finding], request: SilenceRequest) -> list[SilenceRow]:
    alike = defaultdict(list)
    for each in _less_deletes(matching):
        alike[each.address, _attributes(each, request), each.diagnosis.cause].append(each)
    return [_wide(found, request, address, attributes) for (address, attributes, _), found in alike.items()]


def _for_group(members: Sequence[Finding], request: SilenceRequest) -> SilenceRow:
    silence = _wide(_less_deletes(members), request, ANY, ())
    silence.group_id = members[0].group
    return silence


def _wide(
    alike: Sequence[Finding], request: SilenceRequest, address: str, attributes: tuple[str, ...]
) -> SilenceRow:
    actions = {finding.diagnosis.action for finding in alike}
    return SilenceRow(
        workspaces=request.workspace or ANY,
        address=address,
        action=actions.pop() if len(actions) == 1 else None,
        attributes=attributes,
        reason=request.reason,
        author=request.author,
        cause=alike[0].diagnosis.cause,
        drift={finding.id: finding.diagnosis.outside_edits for finding in alike if finding.drifted},
    )


def _less_deletes(matching: Iterable[Finding]) -> list[Finding]:
    if others := [finding for finding in matching if finding.diagnosis.action != "delete"]:
        return others
    raise UserError(NO_DELETES)


def _attributes(finding: Finding, request: SilenceRequest) -> tuple[str, ...]:
    return (request.attribute,) if request.attribute else _own(finding)


def _blamed(finding: Finding) -> tuple[str, ...]:
    return tuple(map(dotted, blamed_paths(finding.diagnosis)))


def _own(finding: Finding) -> tuple[str, ...]:
    return tuple(map(dotted, own_paths(finding.diagnosis)))


def _left_unmuted(workspaces: Sequence[OpenFindings], silenced: Collection[int]) -> Iterator[str]:
    """Whoever adds a silence should know at once of the real changes that will go on alerting."""
    for current in workspaces:
        where = f" in {current.workspace.name}" if len(workspaces) > 1 else ""
        for root, cascade in families(current.findings):
            for finding in (root, *cascade):
                asked = finding.id in silenced or root.id in silenced
                if asked and (why := _why_unmuted(finding, root, current.silenced)):
                    yield f"{finding.address}{where} {why}"


def _why_unmuted(finding: Finding, root: Finding, muted: Collection[int]) -> str | None:
    if finding.id in muted:
        return None
    if finding.diagnosis.action == "delete":
        return f"is not muted. {NO_DELETES}"
    if riders := sorted(set(_blamed(finding)) - set(_own(finding))):
        return (
            f"is not muted while a real change rides along: {in_a_line(riders, 3)}. "
            "Apply that, or silence it too, with --attribute."
        )
    return "has a change of its own, and is not muted with its root." if root.id in muted else None


def _view(silence: SilenceRow, workspace: str) -> SilenceView:
    return SilenceView(
        id=silence.id,
        workspace=workspace,
        address=silence.address,
        group=silence.group_id,
        action=silence.action,
        attributes=silence.attributes,
        reason=silence.reason,
        author=silence.author,
        created=silence.created_at,
        expires=silence.expires_at,
    )
