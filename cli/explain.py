"""`tfwatch explain`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Json, Resource
from tfwatch.config.lists import abridged, in_a_line
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import Episode, Explanation, FindingView, GroupView

MAX_NAMED = 20


def explain(
    context: typer.Context, resource: Resource, workspace: InWorkspace = None, as_json: Json = False
) -> None:
    """Say whether a change is a phantom, why, and what to do. RESOURCE may be a group's id."""
    answer = Context.of(context).for_queries().service.explain(resource, workspace)
    if as_json:
        terminal.print_json(answer)
    else:
        show(answer)


def show(answer: "Explanation") -> None:
    finding, now = answer.finding, datetime.now(UTC)
    terminal.say(f"{phrases.resource(finding.address, finding.deposed)} in {finding.workspace}")
    if finding.resolved_at:
        terminal.say(f"Resolved on {phrases.minute(finding.resolved_at, now)}. Until then:", kind="clean")
    terminal.say(f"{answer.headline} {phrases.record(answer, now)}", kind=phrases.state(finding))
    if answer.trail:
        terminal.table(
            (), [(f"{each.path}:{each.line}", each.code, each.note) for each in answer.trail], indent=2
        )
    if finding.location and finding.location.url:
        terminal.say(finding.location.url, indent=2)
    _show_values(answer)
    for sentence in finding.evidence:
        terminal.say(f"- {sentence}", indent=2)
    if answer.proven_in:
        terminal.say(f"- {phrases.proven_elsewhere(answer)}", indent=2)
    if finding.onset:
        terminal.say(" ".join(finding.onset))
    _show_commit(finding, now)
    _show_run(answer)
    _show_cascade(answer)
    _show_group(answer.group)
    for verdict, changes in phrases.real_changes(finding, answer.cascade).items():
        terminal.say(f"Also {changes}", kind=verdict)
    if finding.hazards:
        terminal.say(f"Hazard: {', '.join(finding.hazards)}", kind="hazard")
    if finding.silenced:
        terminal.say("It is silenced, so it raises no alert.")
    for sentence in answer.advice:
        terminal.say(sentence)
    if answer.superseded:
        _show_superseded(answer.superseded, now)


def _show_values(answer: "Explanation") -> None:
    """Of one that is new on every run, the trail has said all."""
    values = [each for each in answer.values if each.cause != "volatile_value"]
    differences = [f"{phrases.dotted(each.path)}: {each.difference}" for each in values]
    for difference in abridged(differences, MAX_NAMED):
        terminal.say(difference, indent=2)


def _show_commit(finding: "FindingView", now: datetime) -> None:
    if commit := finding.commit:
        named = f'{phrases.short_commit(commit.id)} "{commit.subject}"'
        terminal.say(f"{phrases.last_edited(finding)} {named} {phrases.byline(commit, now)}.")
        if commit.url:
            terminal.say(commit.url, indent=2)


def _show_run(answer: "Episode") -> None:
    if answer.run_url:
        terminal.say(f"Last planned in {answer.run_url}")


def _show_group(group: "GroupView | None") -> None:
    if group is None:
        return
    where = phrases.count(len(group.workspaces), "workspace")
    reach = f", in {where}: {in_a_line(group.workspaces, MAX_NAMED)}" if len(group.workspaces) > 1 else ""
    terminal.say(f"Group {group.id}{f' at {group.origin}' if group.origin else ''}{reach}.")
    if len(group.modules) > 1:
        terminal.say(f"It is in {in_a_line(group.modules, MAX_NAMED)}.", indent=2)


def _show_superseded(earlier: "Episode", now: datetime) -> None:
    finding = earlier.finding
    terminal.say()
    terminal.say(
        f"Until {phrases.minute(finding.last_seen, now)}, as finding {finding.id}: {phrases.why(finding)}"
    )
    terminal.say(f"{earlier.headline} {phrases.record(earlier, now)}", kind=phrases.state(finding))
    _show_cascade(earlier)


def _show_cascade(answer: "Episode") -> None:
    by_action: dict[str, list[str]] = {}
    for each in answer.cascade:
        by_action.setdefault(f"{each.action}s" if each.action else "affects", []).append(each.address)
    for verb, addresses in by_action.items():
        terminal.say(f"Also {verb}: {', '.join(abridged(sorted(addresses), MAX_NAMED))}")
