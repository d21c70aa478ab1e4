"""Everything that is known about one finding."""

from collections.abc import Sequence
from contextlib import suppress

from tfwatch.diagnosis.advice import advice, headline
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.cascades import family_of
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.findings.groups import Group
from tfwatch.storage import findings, runs, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.watch.errors import AmbiguousError, NotFoundError
from tfwatch.watch.lookup import ambiguous, find_resources, find_workspace
from tfwatch.watch.queries.groups import members_in, open_group
from tfwatch.watch.queries.status import finding_view
from tfwatch.watch.views import Episode, Explanation, GroupView
from tfwatch.watch.watcher import Watcher


def explain(watcher: Watcher, resource: str, workspace: str | None) -> Explanation:
    """The resource's open finding, or else the last one that it had. Of a group, the worst is explained."""
    with watcher.database.reading() as session:
        if group := open_group(watcher, session, resource):
            return _explain(watcher, session, members_in(session, group, workspace)[0])
        try:
            return _explain(watcher, session, _latest(session, _only(watcher, session, resource, workspace)))
        except AmbiguousError as error:
            if worst := _worst_in_one_group(watcher, session, error.candidates):
                return _explain(watcher, session, worst)
            raise


def explain_finding(watcher: Watcher, finding_id: int) -> Explanation:
    with watcher.database.reading() as session:
        if finding := findings.by_id(session, finding_id):
            return _explain(watcher, session, finding)
    raise NotFoundError(f"There is no finding {finding_id}. It may have been resolved and pruned.")


def _only(watcher: Watcher, session: Session, resource: str, workspace: str | None) -> findings.Resource:
    found = _candidates(watcher, session, resource, workspace)
    if len(found) > 1:
        raise ambiguous(resource, found)
    return found[0]


def _worst_in_one_group(
    watcher: Watcher, session: Session, candidates: Sequence[tuple[str, str]]
) -> Finding | None:
    """If they are one block in many places. A root and its cascade are a group too, but tell two stories."""
    group = open_group(watcher, session, _latest(session, findings.Resource(*candidates[0])).group)
    wanted = set(candidates)
    found = [finding for resource, finding in _members(group).items() if resource in wanted] if group else []
    alike = len({(each.diagnosis.resource_type, each.root is None) for each in found}) == 1
    return found[0] if alike and len(found) == len(wanted) else None


def _candidates(
    watcher: Watcher, session: Session, resource: str, workspace: str | None
) -> list[findings.Resource]:
    """Where several resources match, those with an open finding are the ones that were meant."""
    try:
        found = find_resources(session, resource, workspace, watcher.mask)
    except AmbiguousError:
        with suppress(NotFoundError):
            return find_resources(session, resource, workspace, watcher.mask, only_open=True)
        raise
    if len(found) > 1:
        still_open = set(findings.resources(session, None, only_open=True))
        return [each for each in found if each in still_open] or found
    return found


def _latest(session: Session, resource: findings.Resource) -> Finding:
    on_record = findings.at_address(session, find_workspace(session, resource.workspace).id, resource.address)
    return max(on_record, key=lambda each: (not each.resolved_at, not each.deposed, each.id))


def _members(group: Group) -> dict[findings.Resource, Finding]:
    """Worst first, with their cascades."""
    return {
        findings.Resource(workspace.name, finding.address): finding
        for workspace, (root, cascade) in group.members
        for finding in (root, *cascade)
    }


def _explain(watcher: Watcher, session: Session, finding: Finding) -> Explanation:
    workspace = workspaces.by_id(session, finding.workspace_id)
    (current,) = read_open_findings(session, [workspace], watcher.settings.ignore, watcher.now())
    recurrence = watcher.settings.recurrence
    earlier = findings.by_id(session, finding.supersedes) if finding.supersedes else None
    superseded = _episode(session, earlier, current, recurrence) if earlier else None
    group = None if finding.resolved_at else open_group(watcher, session, finding.group)
    return Explanation(
        **dict(_episode(session, finding, current, recurrence)),
        superseded=superseded,
        group=group and _group_view(group),
        proven_in=_proven_elsewhere(finding, group) if group else [],
    )


def _group_view(group: Group) -> GroupView:
    return GroupView(
        id=group.id,
        origin=group.origin,
        modules=group.modules,
        workspaces=group.workspaces,
        findings=[finding.id for finding in _members(group).values()],
    )


def _proven_elsewhere(finding: Finding, group: Group) -> list[str]:
    if finding.diagnosis.verdict is Verdict.PHANTOM:
        return []
    proven = (each for each in group.members if each.family.root.diagnosis.verdict is Verdict.PHANTOM)
    return sorted({each.workspace.name for each in proven if each.workspace.id != finding.workspace_id})


def _episode(session: Session, finding: Finding, current: OpenFindings, recurrence: int) -> Episode:
    onset = runs.by_seq(session, finding.workspace_id, [finding.first_seq]).get(finding.first_seq)
    context = onset.context if onset else None
    is_polled = current.workspace.cursor is not None
    last = runs.last_linked(session, finding.workspace_id, finding.last_seen) if is_polled else None
    diagnosis = finding.diagnosis
    beside = findings.open_beside(session, finding) if finding.resolved_at else current.findings
    root, cascade = family_of(finding, beside)
    follows = root.id != finding.id
    return Episode(
        finding=finding_view(finding, current, recurrence),
        headline=headline(diagnosis),
        plans=finding.runs,
        applies_survived=diagnosis.applies_survived,
        values=diagnosis.blames,
        trail=diagnosis.trail,
        commit=context and context.commit,
        subject=context and context.subject,
        cascade=[finding_view(each, current, recurrence) for each in cascade if not follows],
        advice=advice(diagnosis, on_hcp=is_polled),
        root=finding_view(root, current, recurrence) if follows else None,
        known_issue=diagnosis.known_issue,
        run_url=last.row.url if last else None,
    )
