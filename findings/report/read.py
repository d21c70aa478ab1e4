"""Make a report, with the same few statements whatever the size of the estate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from tfwatch.config.alerting import Ignore, Route
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.findings.report import waiting
from tfwatch.findings.report.model import Excerpt, PeriodReport, ReportTotals
from tfwatch.findings.report.periods import Periods, recorded_since, to_the_second
from tfwatch.findings.report.trend import trend
from tfwatch.findings.report.turnover import ended_at, lifetimes, turnover
from tfwatch.storage import findings, past, silences, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


def read_report(
    session: Session,
    since: datetime,
    now: datetime,
    match: dict[str, tuple[str, ...]],
    rules: Sequence[Ignore],
    *,
    limit: int | None = None,
    next_at: datetime | None = None,
) -> PeriodReport:
    """Of the workspaces that `match` takes, as a receiver's does. `limit` cuts every list.

    It lists the silences that end before the next report: `next_at`, or else one period from now.
    """
    route = Route.model_construct(match=match)
    chosen = {row.id: row for row in workspaces.every(session) if route.covers(row.labels)}
    periods = Periods(since, now, recorded_since(past.oldest_runs(session), chosen))

    unresolved = read_open_findings(session, list(chosen.values()), rules, now)
    resolved = findings.resolved_after(session, list(chosen), periods.earliest)
    known = sorted([*resolved, *(f for each in unresolved for f in each.findings)], key=lambda f: f.id)
    current = [each for each in unresolved if not each.workspace.retired]
    earlier = _open_at(since, known, chosen)

    lives = list(lifetimes(known, chosen))
    in_all, by_label = turnover(lives, chosen, periods)
    silenced = {finding_id for each in current for finding_id in each.silenced}
    watched = [each.workspace for each in current]
    was_watched = {row.id for row in chosen.values() if _was_watched(row, since)}
    unapplied = list(waiting.unapplied(current))
    reach_before = waiting.reach_of_groups(earlier)
    groups = waiting.largest_groups(current, reach_before, periods)
    next_at = next_at or now + (now - since)
    ending = waiting.ending_silences(silences.in_force(session, now), current, by=next_at)
    return PeriodReport(
        since=to_the_second(since),
        until=to_the_second(now),
        recorded_since=periods.recorded_since and to_the_second(periods.recorded_since),
        match=match,
        totals=ReportTotals(
            workspaces=len(watched),
            unplanned=sum(row.last_run_at is None or row.last_run_at <= since for row in watched),
            deletes=periods.beside_start(_count_deletes(current), _count_deletes(earlier)),
            failing=periods.beside_start(
                sum(row.failure is not None for row in watched),
                len(past.failing_at(session, since) & was_watched),
            ),
            findings=in_all,
            silenced=sum(life.last.id in silenced for life in lives),
            unapplied=periods.beside_start(len(unapplied), len(list(waiting.unapplied(earlier)))),
            groups=periods.beside_start(len(groups), sum(reach > 1 for reach in reach_before.values())),
        ),
        deletes=Excerpt.of(waiting.pending_deletes(current, limit), limit),
        failures=Excerpt.of(waiting.shared_failures(watched, limit), limit),
        labels=Excerpt.of(by_label, limit),
        unapplied=Excerpt.of(waiting.oldest_changes(unapplied), limit),
        groups=Excerpt.of(groups, limit),
        silences=Excerpt.of(ending, limit),
        silences_until=to_the_second(next_at),
        trend=trend(lives, periods.on_record_from, now) if periods.recorded_since else [],
    )


def _open_at(
    moment: datetime, known: Sequence[Finding], chosen: Mapping[int, WorkspaceRow]
) -> list[OpenFindings]:
    """Each finding has its latest diagnosis, since no other is kept. Nor is what was silenced."""
    found = defaultdict(list)
    for finding in known:
        ended = ended_at(finding, chosen[finding.workspace_id])
        if finding.first_seen <= moment and (ended is None or moment < ended):
            found[finding.workspace_id].append(finding)
    return [OpenFindings(chosen[workspace_id], then, set()) for workspace_id, then in found.items()]


def _was_watched(workspace: WorkspaceRow, moment: datetime) -> bool:
    return not workspace.retired or (workspace.last_run_at is not None and moment < workspace.last_run_at)


def _count_deletes(workspaces: Sequence[OpenFindings]) -> int:
    return sum(len(waiting.deletes(each)) for each in workspaces)
