"""Everything that is known about one finding."""

from contextlib import suppress

from tfwatch.diagnosis.advice import advice, headline
from tfwatch.findings.cascades import family_of
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.storage import findings, runs, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.watch.errors import AmbiguousError, NotFoundError
from tfwatch.watch.lookup import ambiguous, find_resources, find_workspace
from tfwatch.watch.queries.status import finding_view
from tfwatch.watch.views import Episode, Explanation
from tfwatch.watch.watcher import Watcher


def explain(watcher: Watcher, resource: str, workspace: str | None) -> Explanation:
    """The resource's open finding, or else the last one that it had."""
    with watcher.database.reading() as session:
        found = _candidates(session, resource, workspace)
        if len(found) > 1:
            raise ambiguous(resource, found)
        on_record = findings.at_address(
            session, find_workspace(session, found[0].workspace).id, found[0].address
        )
        finding = max(on_record, key=lambda each: (not each.resolved_at, not each.deposed, each.id))
        return _explain(watcher, session, finding)


def explain_finding(watcher: Watcher, finding_id: int) -> Explanation:
    with watcher.database.reading() as session:
        if finding := findings.by_id(session, finding_id):
            return _explain(watcher, session, finding)
    raise NotFoundError(f"There is no finding {finding_id}. It may have been resolved and pruned.")


def _candidates(session: Session, resource: str, workspace: str | None) -> list[findings.Resource]:
    """Where several resources match, those with an open finding are the ones that were meant."""
    try:
        found = find_resources(session, resource, workspace)
    except AmbiguousError:
        with suppress(NotFoundError):
            return find_resources(session, resource, workspace, only_open=True)
        raise
    if len(found) > 1:
        still_open = set(findings.resources(session, None, only_open=True))
        return [each for each in found if each in still_open] or found
    return found


def _explain(watcher: Watcher, session: Session, finding: Finding) -> Explanation:
    workspace = workspaces.by_id(session, finding.workspace_id)
    (current,) = read_open_findings(session, [workspace], watcher.settings.ignore, watcher.now())
    recurrence = watcher.settings.recurrence
    earlier = findings.by_id(session, finding.supersedes) if finding.supersedes else None
    superseded = _episode(session, earlier, current, recurrence) if earlier else None
    return Explanation(**dict(_episode(session, finding, current, recurrence)), superseded=superseded)


def _episode(session: Session, finding: Finding, current: OpenFindings, recurrence: int) -> Episode:
    onset = runs.by_seq(session, finding.workspace_id, [finding.first_seq]).get(finding.first_seq)
    context = onset.context if onset else None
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
        advice=advice(diagnosis),
        root=finding_view(root, current, recurrence) if follows else None,
        known_issue=diagnosis.known_issue,
    )
