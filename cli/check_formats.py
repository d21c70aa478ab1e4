"""The answer of `check` for a terminal, a pull-request comment and GitHub's annotations."""

import posixpath
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from tfwatch.cli import terminal
from tfwatch.cli.terminal import printable
from tfwatch.config.lists import and_more
from tfwatch.plans.snapshot import DOWNLOADS
from tfwatch.watch import phrases
from tfwatch.watch.check.views import Checked, CheckedFinding

COMMENT_BYTES = 65_536  # GitHub refuses a longer comment.
MARKER = "<!-- tfwatch check -->"  # Lets a pipeline find its own comment, to update it.


def show(answer: Checked) -> None:
    for finding in _notable(answer):
        terminal.say(_title(finding), kind=phrases.state(finding))
        for line in _details(answer, finding):
            terminal.say(line, indent=2)
        terminal.say()
    terminal.say(" ".join([_conclusion(answer), *_circumstances(answer)]))


def markdown(answer: Checked) -> str:
    """All of the user's text is inside code fences, where it can neither format, link nor mention."""
    notable = _notable(answer)
    parts = [
        MARKER,
        f"### tfwatch: {_conclusion(answer)}",
        _fenced([answer.directory, *_circumstances(answer), *(f"Warning: {w}" for w in answer.warnings)]),
    ]
    room = COMMENT_BYTES - 200 - sum(len(part.encode()) + 2 for part in parts)
    for shown, finding in enumerate(notable):
        block = _fenced([_title(finding), *(f"  {line}" for line in _details(answer, finding))])
        room -= len(block.encode()) + 2
        if room < 0:
            rest = and_more(len(notable) - shown).capitalize()
            parts.append(f"{rest}. `tfwatch check --json` lists them all.")
            break
        parts.append(block)
    return "\n\n".join(parts)


def github(answer: Checked) -> str:
    commands = [f"::warning title=tfwatch::{_escaped(warning, '%')}" for warning in answer.warnings]
    for finding in _notable(answer):
        properties = {"title": _title(finding)}
        # A downloaded module is no part of the pull request.
        if guilty := next((line for line in finding.trail if not line.file.startswith(DOWNLOADS)), None):
            properties = {"file": _from_top(answer, guilty.file), "line": str(guilty.line)} | properties
        written = ",".join(f"{name}={_escaped(value, '%:,')}" for name, value in properties.items())
        message = "%0A".join(_escaped(line, "%") for line in _details(answer, finding))
        level = "error" if finding.fails or finding.untraced else "warning" if finding.new else "notice"
        commands.append(f"::{level} {written}::{message}")
    return "\n".join([*commands, _conclusion(answer)])


def _notable(answer: Checked) -> list[CheckedFinding]:
    return [finding for finding in answer.findings if finding.notable]


def _conclusion(answer: Checked) -> str:
    failing = sum(finding.fails for finding in answer.findings)
    noun = "new finding" if answer.baseline else "finding"
    if failing:
        return f"Failed on {phrases.count(failing, noun)}."
    if not answer.passed:
        return "Could not tell: the tracing budget ran out."
    return "Passed, but the plan is partial." if answer.partial else "Passed."


def _circumstances(answer: Checked) -> Iterator[str]:
    yield f"Plan: {phrases.tally(answer.counts) or 'no changes to resources'}."
    if answer.baseline:
        yield f"Compared with {answer.baseline}."


def _title(finding: CheckedFinding) -> str:
    state = phrases.state(finding) + ("" if finding.new else ", not new")
    return f"{state}: {phrases.resource(finding.address, finding.deposed)}: {phrases.why(finding)}"


def _details(answer: Checked, finding: CheckedFinding) -> Iterator[str]:
    for line in finding.trail:
        yield f"{_from_top(answer, line.file)}:{line.line}: {line.code}" + (
            f"  ({line.note})" if line.note else ""
        )
    yield from finding.evidence
    if commit := finding.commit:
        named = f'{phrases.short_commit(commit.id)} "{commit.subject}"'
        yield f"{phrases.last_edited(finding)} {named} {phrases.byline(commit, datetime.now(UTC))}."
    yield from finding.advice


def _from_top(answer: Checked, file: str) -> str:
    return posixpath.normpath(posixpath.join(answer.directory, file))


def _fenced(lines: list[str]) -> str:
    text = "\n".join(map(printable, lines))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(char):02X}" if char in special else char for char in printable(text))
