"""`tfwatch status`, and the report that `scan`, `ingest` and `demo` end with."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import (
    FINDINGS_MATCHED,
    FailOn,
    FailOnOption,
    InWorkspace,
    Json,
    OlderThan,
    WithLabels,
    parse_gate,
    parse_label_filter,
)
from tfwatch.cli.terminal import Cell, Tinted
from tfwatch.config.lists import gathered, in_a_line
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.traits import fails
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView, Status, WorkspaceView

HEADER = ("STATUS", "WORKSPACE", "RESOURCE", "AGE", "WHY")


def status(
    context: typer.Context,
    workspace: InWorkspace = None,
    label: WithLabels = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list clean workspaces, silenced findings and cascades.")
    ] = False,
    no_group: Annotated[bool, typer.Option("--no-group", help="Give each member of a group a row.")] = False,
    fail_on: FailOnOption = None,
    older_than: OlderThan = None,
    as_json: Json = False,
) -> None:
    """Show what needs attention, worst first. Never plans."""
    gate, labels = parse_gate(fail_on, older_than), parse_label_filter(label)
    answer = Context.of(context).for_queries().service.status([workspace] if workspace else [], labels)
    report(answer, as_json=as_json, everything=everything, grouped=not (no_group or everything))
    if gate.kinds:
        conclude(answer, gate)


def report(
    answer: "Status", *, as_json: bool = False, everything: bool = False, grouped: bool = True
) -> None:
    if as_json:
        return terminal.print_json(answer)
    now = datetime.now(UTC)
    terminal.say(_headline(answer, now, everything))
    shown = [finding for finding in answer.findings if everything or not finding.silenced]
    folded = [Family(each, []) for each in shown] if everything else families(shown, lambda f: f.workspace)
    changes = gathered(folded, lambda family: family.root.group if grouped else None)
    failed = [each for each in answer.workspaces if each.result == "failed"]
    failures = gathered(failed, lambda workspace: workspace.group if grouped else None)
    with_findings = {finding.workspace for finding in answer.findings}
    quiet = [w for w in answer.workspaces if w.result != "failed" and w.name not in with_findings]
    rows = [
        *(_finding_row(each, now) for each in changes if each[0].root.action == "delete"),
        *(_workspace_row(each, now) for each in failures),
        *(_finding_row(each, now) for each in changes if each[0].root.action != "delete"),
        *(_workspace_row([each], now) for each in quiet if everything or each.result == "changes"),
    ]
    if rows:
        terminal.table(HEADER, rows)
    for workspace in answer.workspaces:
        for warning in workspace.warnings:
            terminal.note(f"Warning: {workspace.name}: {warning}")
    return None


def conclude(answer: "Status", gate: FailOn) -> None:
    """A failed plan beats a finding: a gate must not pass, or explain itself, on half the facts."""
    if any(workspace.result == "failed" for workspace in answer.workspaces):
        raise typer.Exit(1)
    now = datetime.now(UTC)
    for finding in answer.findings:
        too_young = gate.older_than and now - finding.since < gate.older_than
        if not (finding.silenced or too_young) and fails(finding, gate.kinds, recurring=finding.recurring):
            raise typer.Exit(FINDINGS_MATCHED)


def _headline(answer: "Status", now: datetime, everything: bool) -> str:
    last_run = max((each.last_run for each in answer.workspaces if each.last_run), default=None)
    if last_run is None:
        return "No runs yet. Start with `tfwatch scan DIR`, or see `tfwatch demo`."
    changing = {finding.workspace for finding in answer.findings if finding.action}  # Despite a partial plan.
    states = [workspace.state for workspace in answer.workspaces if workspace.name not in changing]
    silenced = sum(finding.silenced for finding in answer.findings)
    hidden = [
        f"{phrases.count(number, noun)} {state}"
        for number, noun, state in (
            (states.count("clean"), "workspace", "clean"),
            (sum(each.skipped for each in answer.workspaces), "workspace", "skipped"),
            (states.count("waiting"), "workspace", "not yet planned"),
            (silenced, "finding", "silenced"),
        )
        if number
    ]
    hint = "" if everything or not silenced else " (--all shows them)"
    return f"Last run {phrases.age(last_run, now)} ago." + (f" {', '.join(hidden)}{hint}." if hidden else "")


def _workspace_row(alike: "Sequence[WorkspaceView]", now: datetime) -> list[Cell]:
    state = alike[0].state
    since = min(filter(None, (each.failing_since or each.last_run for each in alike)), default=None)
    why = alike[0].error or {"changes": phrases.NO_RESOURCE_CHANGES, "skipped": phrases.SKIPPED}.get(
        state, ""
    )
    names = [each.name for each in alike]
    if len(names) > 1:
        why += f" [{in_a_line(names, phrases.MAX_WORKSPACES)}]"
    return [Tinted(state, state), phrases.reach(names), "-", phrases.age(since, now) if since else "-", why]


def _finding_row(members: "Sequence[Family[FindingView]]", now: datetime) -> list[Cell]:
    (finding, cascade), roots = members[0], [root for root, _ in members]
    state = "silenced" if finding.silenced else phrases.state(finding)
    followers = sum(len(family.cascade) for family in members)
    resource = phrases.resources(roots) + (f" (+{followers})" if followers else "")
    if len(members) > 1:
        why = phrases.why_group(finding, [phrases.gist(family) for family in members])
    else:
        why = phrases.why(finding, cascade)
    if commit := finding.began_with:
        short, byline = phrases.short_commit(commit.id), phrases.byline(commit, now)
        why += f" [{byline}]" if short in why else f" [{short} {byline}]"
    age = phrases.age(min(root.since for root in roots), now)
    return [Tinted(state, state), phrases.reach(root.workspace for root in roots), resource, age, why]
