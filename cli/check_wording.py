"""The answer of `check` as plain text, which every format arranges in its own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from tfwatch.config.lists import gathered, in_a_line
from tfwatch.plans.addresses import without_keys
from tfwatch.watch import phrases
from tfwatch.watch.check.views import Checked, CheckedBranch, CheckedFinding, CheckedWorkspace
from tfwatch.watch.views import Location

Level = Literal["error", "warning", "notice"]

MAX_NAMES = 20


@dataclass(frozen=True)
class Remark:
    """No title starts with a user's text, which a forge or a runner could take for a command."""

    level: Level
    kind: str  # Gives it its colour.
    title: str
    details: Sequence[str]
    places: Sequence[Location] = ()


def remarks(answer: Checked, *, with_values: bool = True) -> list[Remark]:
    """Worst first. Across workspaces, what one edit would end is said once."""
    notable = [finding for finding in answer.findings if finding.notable]
    if not isinstance(answer, CheckedBranch):
        return [_of_findings([each], None, with_values) for each in notable]
    found = [Remark("error", "failed", "error: some workspaces may be missing", [p]) for p in answer.problems]
    found += map(_of_errors, gathered(answer.errored, lambda each: each.error))
    for alike in gathered(notable, _likeness):
        names = list(dict.fromkeys(each.workspace or "" for each in alike))
        found.append(_of_findings(alike, names, with_values))
    if removed := [each.name for each in answer.workspaces if each.result == "removed"]:
        caveat = "Removing code destroys nothing: what the state holds stays, and is no longer managed."
        found.append(Remark("warning", "", f"removed: {in_a_line(removed, MAX_NAMES)}", [caveat]))
    if skipped := [each.name for each in answer.workspaces if each.result == "skipped"]:
        found.append(
            Remark("warning", "", f"skipped: {in_a_line(skipped, MAX_NAMES)}", [f"{phrases.SKIPPED}."])
        )
    return found


def conclusion(answer: Checked) -> str:
    failing = [finding for finding in answer.findings if finding.fails]
    counted = phrases.count(len(failing), "new finding" if answer.baseline else "finding")
    if isinstance(answer, CheckedBranch):
        counted += f" in {phrases.count(len({each.workspace for each in failing}), 'workspace')}"
        if doubt := why_incomplete(answer):
            return f"Could not tell: {doubt}." + (f" Also failed on {counted}." if failing else "")
        if not answer.workspaces:
            return "Passed: the branch affects no workspace."
    if answer.skipped:
        return "Skipped: nothing was checked."
    if failing:
        return f"Failed on {counted}."
    if not answer.passed:
        return "Could not tell: the tracing budget ran out."
    return "Passed, but the plan is partial." if answer.partial else "Passed."


def why_incomplete(answer: CheckedBranch) -> str | None:
    if answer.errored:
        return f"{phrases.count(len(answer.errored), 'workspace')} could not be checked"
    return "the search for workspaces failed" if answer.problems else None


def circumstances(answer: Checked) -> Iterator[str]:
    plan = f"Plan: {phrases.tally(answer.counts) or 'no changes to resources'}."
    if isinstance(answer, CheckedBranch):
        if names := [each.name for each in answer.workspaces if each.result in ("passed", "failed")]:
            yield f"Checked {phrases.count(len(names), 'workspace')}: {in_a_line(names, MAX_NAMES)}."
            yield plan
        yield f"Compared with {answer.baseline} at {phrases.short_commit(answer.merge_base)}."
    elif not answer.skipped:
        yield plan
        if answer.baseline:
            yield f"Compared with {answer.baseline}."


def _likeness(finding: CheckedFinding) -> str:
    """A fold must hide no difference in verdict, hazard or real change."""
    follower = finding.root and without_keys(finding.address)
    told = (finding.fails, finding.new, finding.untraced, finding.verdict, finding.action, finding.hazards)
    return repr((finding.group, follower, told, phrases.real_changes(finding, ())))


def _of_errors(alike: Sequence[CheckedWorkspace]) -> Remark:
    names = in_a_line([each.name for each in alike], MAX_NAMES)
    said = [text for text in (alike[0].error, alike[0].advice) if text]
    return Remark("error", "failed", f"error: could not check {names}", said)


def _of_findings(
    alike: Sequence[CheckedFinding], workspaces: Sequence[str] | None, with_values: bool
) -> Remark:
    first = alike[0]
    state = phrases.state(first) + ("" if first.new else ", not new")
    why = phrases.why(first) if with_values else _why_without_values(first)
    places = {(at.path, at.line): at for each in alike if (at := each.annotated_at)}
    details = list(_details(first, with_values))
    on_the_trail = {(line.path, line.line) for line in first.trail}
    if calls := [f"{path}:{line}" for path, line in places if (path, line) not in on_the_trail]:
        details.insert(len(first.trail), f"Comes in at {in_a_line(calls, MAX_NAMES)}.")
    if workspaces:
        details.insert(
            0, f"In {phrases.count(len(workspaces), 'workspace')}: {in_a_line(workspaces, MAX_NAMES)}."
        )
    level: Level = "error" if first.fails or first.untraced else "warning" if first.new else "notice"
    title = f"{state}: {phrases.resources(alike)}: {why}"
    return Remark(level, phrases.state(first), title, details, list(places.values()))


def _why_without_values(finding: CheckedFinding) -> str:
    """A summary, evidence and a quoted line may each hold a number from the plan."""
    from tfwatch.alerts.messages import CAUSES

    reason = f"{CAUSES[finding.cause]} ({in_a_line(finding.attributes, MAX_NAMES)})".removesuffix(" ()")
    plain = finding.model_copy(update={"summary": reason if finding.action else ", ".join(finding.hazards)})
    by_attribute = [each.model_copy(update={"path": each.path[:1]}) for each in finding.real_changes]
    return phrases.why(plain.model_copy(update={"real_changes": by_attribute}))


def _details(finding: CheckedFinding, with_values: bool) -> Iterator[str]:
    for line in finding.trail:
        code = f": {line.code}" if with_values else ""
        yield f"{line.path}:{line.line}{code}" + (f"  ({line.note})" if line.note else "")
    if with_values:
        yield from finding.evidence
    if commit := finding.commit:
        named = f'{phrases.short_commit(commit.id)} "{commit.subject}"'
        yield f"{phrases.last_edited(finding)} {named} {phrases.byline(commit, datetime.now(UTC))}."
    yield from finding.advice
