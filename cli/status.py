"""`tfwatch status`, and the report that `scan`, `ingest` and `demo` end with."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import FINDINGS_MATCHED, FailOnOption, InWorkspace, Json, parse_fail_on
from tfwatch.cli.terminal import Cell, Tinted
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.traits import Trait, fails
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView, Status, WorkspaceView

HEADER = ("STATUS", "WORKSPACE", "RESOURCE", "AGE", "WHY")


def status(
    context: typer.Context,
    workspace: InWorkspace = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list clean workspaces, silenced findings and cascades.")
    ] = False,
    fail_on: FailOnOption = None,
    as_json: Json = False,
) -> None:
    """Show what needs attention, worst first. Never plans."""
    kinds = parse_fail_on(fail_on)
    answer = Context.of(context).for_queries().service.status([workspace] if workspace else [])
    report(answer, as_json=as_json, everything=everything)
    if kinds:
        conclude(answer, kinds)


def report(answer: "Status", *, as_json: bool = False, everything: bool = False) -> None:
    if as_json:
        return terminal.print_json(answer)
    now = datetime.now(UTC)
    terminal.say(_headline(answer, now, everything))
    shown = [finding for finding in answer.findings if everything or not finding.silenced]
    folded = [Family(each, []) for each in shown] if everything else families(shown, lambda f: f.workspace)
    with_findings = {finding.workspace for finding in answer.findings}
    quiet = [w for w in answer.workspaces if w.result != "failed" and w.name not in with_findings]
    rows = [
        *(_workspace_row(each, now) for each in answer.workspaces if each.result == "failed"),
        *(_finding_row(family, now) for family in folded),
        *(_workspace_row(each, now) for each in quiet if everything or each.result == "changes"),
    ]
    if rows:
        terminal.table(HEADER, rows)
    for workspace in answer.workspaces:
        for warning in workspace.warnings:
            terminal.note(f"Warning: {workspace.name}: {warning}")
    return None


def conclude(answer: "Status", fail_on: set[Trait]) -> None:
    """A failed plan beats a finding: a gate must not pass, or explain itself, on half the facts."""
    if any(workspace.result == "failed" for workspace in answer.workspaces):
        raise typer.Exit(1)
    if any(fails(each, fail_on, recurring=each.recurring) for each in answer.findings if not each.silenced):
        raise typer.Exit(FINDINGS_MATCHED)


def _headline(answer: "Status", now: datetime, everything: bool) -> str:
    last_run = max((each.last_run for each in answer.workspaces if each.last_run), default=None)
    if last_run is None:
        return "No runs yet. Start with `tfwatch scan DIR`, or see `tfwatch demo`."
    results = [workspace.result for workspace in answer.workspaces]
    silenced = sum(finding.silenced for finding in answer.findings)
    hidden = [
        f"{phrases.count(number, noun)} {state}"
        for number, noun, state in (
            (results.count("clean"), "workspace", "clean"),
            (results.count(None), "workspace", "not yet planned"),
            (silenced, "finding", "silenced"),
        )
        if number
    ]
    hint = "" if everything or not silenced else " (--all shows them)"
    return f"Last run {phrases.age(last_run, now)} ago." + (f" {', '.join(hidden)}{hint}." if hidden else "")


def _workspace_row(workspace: "WorkspaceView", now: datetime) -> list[Cell]:
    state = workspace.result or "waiting"
    since = workspace.failing_since or workspace.last_run
    why = workspace.error or (phrases.NO_RESOURCE_CHANGES if state == "changes" else "")
    return [Tinted(state, state), workspace.name, "-", phrases.age(since, now) if since else "-", why]


def _finding_row(family: "Family[FindingView]", now: datetime) -> list[Cell]:
    finding, cascade = family
    state = "silenced" if finding.silenced else phrases.state(finding)
    resource = phrases.resource(finding.address, finding.deposed) + (f" (+{len(cascade)})" if cascade else "")
    why = phrases.why(finding, cascade)
    if commit := finding.began_with:
        short, byline = phrases.short_commit(commit.id), phrases.byline(commit, now)
        why += f" [{byline}]" if short in why else f" [{short} {byline}]"
    return [Tinted(state, state), finding.workspace, resource, phrases.age(finding.since, now), why]
