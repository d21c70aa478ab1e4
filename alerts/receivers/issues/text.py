"""An issue's title and body. Like a message, they hold no value from a plan."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tfwatch.alerts import messages, wording
from tfwatch.alerts.forges.interface import MAX_BODY_LENGTH, MAX_TITLE_LENGTH
from tfwatch.alerts.markdown import Markdown, defused
from tfwatch.alerts.receivers.issues.marker import Marker
from tfwatch.alerts.receivers.issues.members import Occurrence
from tfwatch.config.lists import abridged, gathered, in_a_line
from tfwatch.diagnosis.advice import advice
from tfwatch.diagnosis.model import Diagnosis, ProofKind
from tfwatch.findings.cascades import Family
from tfwatch.findings.groups import module
from tfwatch.findings.severity import severity
from tfwatch.plans.history import short_commit
from tfwatch.storage.findings import Finding

MAX_WORKSPACES_LISTED = 200
MAX_TRAIL_LINES = 10
SPARE_LENGTH = 1000  # For the footer, the rest of the marker, and the note on closing.
STYLE = Markdown()
ENDED = "**Ended:** no watched workspace has this any more. The issue opens again if it comes back."
DUPLICATE = "**A duplicate** of #{number}."
FOOTER = "tfwatch rewrites this text, and closes the issue when group `{group}` ends. Please use comments."
CUT_SHORT = "The rest does not fit here; see `tfwatch status`."
PROOFS = {
    ProofKind.VOLATILE_FUNCTION: "The source takes the value from a function that never repeats.",
    ProofKind.SURVIVED_APPLY: "It was planned again after an apply.",
    ProofKind.NEVER_REPEATS: "Each plan asks for a different value.",
    ProofKind.RIVALS_TAKE_TURNS: "Two resources take turns to undo each other.",
    ProofKind.FLIPS: "The value keeps flipping back.",
    ProofKind.REPLANNED: "A second plan of the same source asked for a different value.",
}
# The commit in a link to a line moves with every push, and a time of first sight with a new database.
INCIDENTAL = re.compile(r"/[0-9a-f]{40,64}/|\d{4}-\d\d-\d\d \d\d:\d\d UTC")


def worst_first(occurrence: Occurrence) -> tuple[object, ...]:
    """A sort key. Failures lead, since they hide whatever else is wrong."""
    root, name = occurrence.family and occurrence.family.root, occurrence.workspace.name
    return (1, severity(root.diagnosis, name, root.address)) if root else (0, name)


def title(occurrences: Sequence[Occurrence]) -> str:
    worst, count = min(occurrences, key=worst_first), len({each.workspace.id for each in occurrences})
    where = worst.workspace.name if count == 1 else f"{count:,} workspaces"
    if worst.family:
        diagnosis = worst.family.root.diagnosis
        what = " ".join(filter(None, [diagnosis.action, worst.family.root.address]))
        line = f"{(diagnosis.verdict or 'hazard').capitalize()} in {where}: {what}"
    else:
        line = f"Plans are failing in {where}: {worst.workspace.failure and worst.workspace.failure.message}"
    line = defused(line)
    return line if len(line) <= MAX_TITLE_LENGTH else f"{line[: MAX_TITLE_LENGTH - 1]}…"


def body(marker: Marker, occurrences: Sequence[Occurrence], awaited: int, external_url: str | None) -> str:
    """Whole lines, for as long as they fit below the marker."""
    worst = min(occurrences, key=worst_first)
    about = _finding(worst.family, worst.workspace.name, occurrences) if worst.family else _failure(worst)
    lines, room = [], MAX_BODY_LENGTH - SPARE_LENGTH - len(marker.above(""))
    for line in (*about, *_workspaces(occurrences, awaited, external_url)):
        if (room := room - len(line) - 1) < 0:
            lines += ["", CUT_SHORT]
            break
        lines.append(line)
    return "\n".join([*lines, "", "---", "", FOOTER.format(group=marker.group)])


def gist(marker: Marker, title: str, body: str) -> str:
    """What is worth an edit. Of a failure that is only who has it, as its words may hold a request's id."""
    is_failure = not marker.addresses
    return marker.above("" if is_failure else INCIDENTAL.sub("", f"{title}\n{body}"))


def _finding(family: Family[Finding], workspace: str, occurrences: Sequence[Occurrence]) -> Iterator[str]:
    item, diagnosis = messages.item(family, workspace, None), family.root.diagnosis
    yield from (f"**{wording.headline(item, STYLE)}**", "", wording.description(item, STYLE))
    evidence = [*_evidence(diagnosis, occurrences)]
    if item.commit and item.commit_url:
        evidence.append(f"Commit: {STYLE.link(item.commit_url, STYLE.name(short_commit(item.commit.id)))}")
    yield from _section("Evidence", evidence)
    yield from _section("What to do", [*_cure(diagnosis), f"See the values with {_command(item.command)}."])


def _evidence(diagnosis: Diagnosis, occurrences: Sequence[Occurrence]) -> Iterator[str]:
    """A diagnosis's own sentences and lines of code may quote values, so these are made from its fields."""
    if proof := diagnosis.proof and PROOFS.get(diagnosis.proof):
        yield proof
    diagnoses = [each.family.root.diagnosis for each in occurrences if each.family]
    modules = sorted({name for each in diagnoses if (name := module(each))})
    if len(modules) > 1:  # The description names one.
        yield f"Versions of the module: {wording.some(modules, STYLE)}"
    for line in diagnosis.trail[:MAX_TRAIL_LINES]:
        place = wording.quote(f"{line.path}:{line.line}", STYLE)
        note = f" ({wording.quote(line.note, STYLE)})" if line.note else ""
        yield f"Source: {STYLE.link(line.url, place) if line.url else place}{note}"


def _cure(diagnosis: Diagnosis) -> list[str]:
    """`remedy` may quote a value, and a bare link to a known issue would show up in that issue."""
    issue = diagnosis.known_issue
    safe = replace(
        diagnosis,
        remedy=None,
        root=diagnosis.root and wording.quote(diagnosis.root, STYLE),
        known_issue=issue and replace(issue, url=STYLE.name(issue.url)),
    )
    return advice(safe)


def _failure(occurrence: Occurrence) -> Iterator[str]:
    if outage := messages.outage(occurrence.workspace):
        yield f"**Plans are failing:** {wording.quote(outage.error, STYLE)}"
        yield from ("", "Until they work again, the findings of these workspaces are out of date.")
        # Advice can name a file or a variable.
        steps = [
            f"Advice: {wording.quote(outage.advice, STYLE)}",
            f"See the runs with {_command(outage.command)}.",
        ]
        yield from _section("What to do", steps)


def _workspaces(occurrences: Sequence[Occurrence], awaited: int, external_url: str | None) -> Iterator[str]:
    ordered = sorted(occurrences, key=lambda each: (each.workspace.name, worst_first(each)))
    lines = [_workspace(own, external_url) for own in gathered(ordered, lambda each: each.workspace.name)]
    listed = abridged(lines, MAX_WORKSPACES_LISTED)
    if awaited:
        listed.append(f"and {awaited:,} from before tfwatch lost its history, of which it has no news yet")
    return _section(f"Workspaces ({len(lines) + awaited:,})", listed)


def _workspace(occurrences: Sequence[Occurrence], external_url: str | None) -> str:
    name = occurrences[0].workspace.name
    label, url = wording.quote(name, STYLE), messages.workspace_link(name, external_url)
    findings = [_resource(each.family.root, each.is_silenced) for each in occurrences if each.family]
    parts = [STYLE.link(url, label) if url else label, in_a_line(findings, wording.MAX_NAMED)]
    return ": ".join(filter(None, parts))


def _resource(finding: Finding, is_silenced: bool) -> str:
    verdict = f"{finding.diagnosis.verdict or 'hazard'}{', silenced' if is_silenced else ''}"
    return f"{wording.quote(finding.address, STYLE)} ({verdict})"


def _command(command: str) -> str:
    return STYLE.command(command if len(command) <= wording.MAX_COMMAND_LENGTH else "tfwatch status")


def _section(heading: str, points: Sequence[str]) -> Iterator[str]:
    if points:
        yield from ("", f"### {heading}", "", *(f"- {point}" for point in points))
