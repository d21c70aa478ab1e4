"""An issue's title and body. Like a message, they hold no value from a plan."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tfwatch.alerts import messages, wording
from tfwatch.alerts.evidence import proof, trail
from tfwatch.alerts.forges.interface import MAX_BODY_LENGTH
from tfwatch.alerts.forges.layout import as_title, fitted, section
from tfwatch.alerts.markdown import Markdown
from tfwatch.alerts.receivers.issues.marker import Marker
from tfwatch.alerts.receivers.issues.members import Occurrence
from tfwatch.config.lists import abridged, gathered, in_a_line
from tfwatch.diagnosis.advice import advice
from tfwatch.diagnosis.model import Diagnosis
from tfwatch.findings.cascades import Family
from tfwatch.findings.groups import module
from tfwatch.findings.severity import severity
from tfwatch.plans.history import short_commit
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow

MAX_WORKSPACES_LISTED = 200
SPARE_LENGTH = 1000  # For the footer, the rest of the marker, and the note on closing.
STYLE = Markdown()
ENDED = "**Ended:** no watched workspace has this any more. The issue opens again if it comes back."
DUPLICATE = "**A duplicate** of #{number}."
FOOTER = "tfwatch rewrites this text, and closes the issue when group `{group}` ends. Please use comments."
CUT_SHORT = "The rest does not fit here; see `tfwatch status`."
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
    return as_title(line)


def body(marker: Marker, occurrences: Sequence[Occurrence], awaited: int, external_url: str | None) -> str:
    """Whole lines, for as long as they fit below the marker."""
    worst = min(occurrences, key=worst_first)
    about = _finding(worst.family, worst.workspace, occurrences) if worst.family else _failure(worst)
    room = MAX_BODY_LENGTH - SPARE_LENGTH - len(marker.above(""))
    lines = fitted([*about, *_workspaces(occurrences, awaited, external_url)], room, CUT_SHORT)
    return "\n".join([*lines, "", "---", "", FOOTER.format(group=marker.group)])


def gist(marker: Marker, title: str, body: str) -> str:
    """What is worth an edit. Of a failure that is only who has it, as its words may hold a request's id."""
    is_failure = not marker.addresses
    return marker.above("" if is_failure else INCIDENTAL.sub("", f"{title}\n{body}"))


def _finding(
    family: Family[Finding], workspace: WorkspaceRow, occurrences: Sequence[Occurrence]
) -> Iterator[str]:
    item, diagnosis = messages.item(family, workspace.name, None), family.root.diagnosis
    yield from (f"**{wording.headline(item, STYLE)}**", "", wording.description(item, STYLE))
    evidence = [*_evidence(diagnosis, occurrences)]
    if item.commit and item.commit_url:
        evidence.append(f"Commit: {STYLE.link(item.commit_url, STYLE.name(short_commit(item.commit.id)))}")
    yield from section("Evidence", evidence)
    cure = _cure(diagnosis, on_hcp=workspace.origin == WorkspaceOrigin.HCP)
    yield from section("What to do", [*cure, f"See the values with {_command(item.command)}."])


def _evidence(diagnosis: Diagnosis, occurrences: Sequence[Occurrence]) -> Iterator[str]:
    yield from proof(diagnosis)
    diagnoses = [each.family.root.diagnosis for each in occurrences if each.family]
    modules = sorted({name for each in diagnoses if (name := module(each))})
    if len(modules) > 1:  # The description names one.
        yield f"Versions of the module: {wording.some(modules, STYLE)}"
    yield from trail(diagnosis)


def _cure(diagnosis: Diagnosis, *, on_hcp: bool) -> list[str]:
    """`remedy` may quote a value, and a bare link to a known issue would show up in that issue."""
    issue = diagnosis.known_issue
    safe = replace(
        diagnosis,
        remedy=None,
        root=diagnosis.root and wording.quote(diagnosis.root, STYLE),
        known_issue=issue and replace(issue, url=STYLE.name(issue.url)),
    )
    return advice(safe, on_hcp=on_hcp)


def _failure(occurrence: Occurrence) -> Iterator[str]:
    if outage := messages.outage(occurrence.workspace):
        yield f"**Plans are failing:** {wording.quote(outage.error, STYLE)}"
        yield from ("", "Until they work again, the findings of these workspaces are out of date.")
        # Advice can name a file or a variable.
        steps = [
            f"Advice: {wording.quote(outage.advice, STYLE)}",
            f"See the runs with {_command(outage.command)}.",
        ]
        yield from section("What to do", steps)


def _workspaces(occurrences: Sequence[Occurrence], awaited: int, external_url: str | None) -> Iterator[str]:
    ordered = sorted(occurrences, key=lambda each: (each.workspace.name, worst_first(each)))
    lines = [_workspace(own, external_url) for own in gathered(ordered, lambda each: each.workspace.name)]
    listed = abridged(lines, MAX_WORKSPACES_LISTED)
    if awaited:
        listed.append(f"and {awaited:,} from before tfwatch lost its history, of which it has no news yet")
    return section(f"Workspaces ({len(lines) + awaited:,})", listed)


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
