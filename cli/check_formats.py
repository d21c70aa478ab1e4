"""The answer of `check` for a terminal, a pull-request comment and GitHub's annotations."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfwatch.cli import terminal
from tfwatch.cli.check_wording import Level, Remark, circumstances, conclusion, remarks
from tfwatch.cli.context import DEFAULT_CONFIG
from tfwatch.config.lists import abridged, and_more
from tfwatch.config.text import printable
from tfwatch.diagnosis.model import group_id
from tfwatch.engine.git.local import repository_root
from tfwatch.watch import phrases
from tfwatch.watch.check.checker import CheckRequest
from tfwatch.watch.check.views import Checked, CheckedBranch
from tfwatch.watch.views import Location

COMMENT_BYTES = 65_536  # GitHub refuses a longer comment.
MARKER = "<!-- tfwatch check -->"  # Lets a pipeline find its own comment, to update it.
MAX_LINE_LENGTH = 1000
MAX_WARNINGS = 10
MAX_ANNOTATIONS = 10  # Of each level, in one step. GitHub drops the rest without a word.
LEVELS: tuple[Level, ...] = ("error", "warning", "notice")


def show(answer: Checked) -> None:
    for remark in remarks(answer):
        terminal.say(remark.title, kind=remark.kind)
        for line in remark.details:
            terminal.say(line, indent=2)
        terminal.say()
    terminal.say(" ".join([conclusion(answer), *circumstances(answer)]))


def markdown(answer: Checked, marker: str = MARKER, *, with_values: bool = True) -> str:
    """All of the user's text is inside code fences, where it can neither format, link nor mention."""
    found = remarks(answer, with_values=with_values)
    warnings = [f"Warning: {warning}" for warning in abridged(answer.warnings, MAX_WARNINGS)]
    if warnings and not with_values:
        warnings = [f"The job's log has {phrases.count(len(answer.warnings), 'warning')}."]
    directory = [] if isinstance(answer, CheckedBranch) else [answer.directory]
    heading = f"### tfwatch: {conclusion(answer)}"
    parts = [marker, heading, _fenced([*directory, *circumstances(answer), *warnings])]
    room = COMMENT_BYTES - 200 - sum(len(part.encode()) + 2 for part in parts)
    for shown, remark in enumerate(found):
        block = _fenced([remark.title, *(f"  {line}" for line in remark.details)])
        room -= len(block.encode()) + 2
        if room < 0:
            rest = and_more(len(found) - shown).capitalize()
            parts.append(f"{rest}. `tfwatch check --json` lists them all.")
            break
        parts.append(block)
    return "\n\n".join(parts)


def marker_for(request: CheckRequest, config: Path | None, *, changed: bool) -> str:
    """Jobs that check different things keep a comment each."""
    folder = request.source or request.target or Path()
    top = repository_root(folder) or Path.cwd()
    files = [entry for entry in request.backend_config if "=" not in entry]
    if config and (name := _config_name(config.resolve(), top)) != DEFAULT_CONFIG.name:
        files.append(name)
    scope = (changed, os.path.relpath(folder, top), request.workspace, *map(str, request.var_files), *files)
    return f"{MARKER}\n<!-- {group_id(*scope)} -->"


def _config_name(config: Path, top: Path) -> str:
    """Outside the repository, its folder may be another in each job."""
    return config.relative_to(top).as_posix() if config.is_relative_to(top) else config.name


def markdown_of_error(marker: str) -> str:
    return f"{marker}\n\n### tfwatch: Could not tell.\n\nThe check did not finish. The job's log says why."


def github(answer: Checked) -> str:
    found = [*remarks(answer), *(Remark("warning", "", "tfwatch", [text]) for text in answer.warnings)]
    lines = (_annotations(level, [each for each in found if each.level == level]) for level in LEVELS)
    return "\n".join([*(line for some in lines for line in some), conclusion(answer)])


def _annotations(level: Level, found: list[Remark]) -> Iterator[str]:
    """Each remark gets one before any gets a second. What does not fit is written to the log."""
    wanted: list[tuple[Remark, Location | None]] = [(each, next(iter(each.places), None)) for each in found]
    wanted += [(each, place) for each in found for place in each.places[1:]]
    room = MAX_ANNOTATIONS if len(wanted) <= MAX_ANNOTATIONS else MAX_ANNOTATIONS - 1
    for remark, place in wanted[:room]:
        properties = {"file": place.path, "line": str(place.line)} if place else {}
        properties["title"] = remark.title
        written = ",".join(f"{name}={_escaped(value, '%:,')}" for name, value in properties.items())
        yield f"::{level} {written}::" + "%0A".join(_escaped(line, "%") for line in remark.details)
    if left := wanted[room:]:
        yield f"::{level} title=tfwatch::{and_more(len(left)).capitalize()}, in this step's log."
    for remark, place in left:
        where = f"at {place.path}:{place.line}" if place else " ".join(remark.details)
        # The runner obeys the older form of a command anywhere in a line.
        yield printable(f"{remark.title}: {where}").replace("##[", "## [")


def _fenced(lines: Iterable[str]) -> str:
    text = "\n".join(printable(line)[:MAX_LINE_LENGTH] for line in lines)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(char):02X}" if char in special else char for char in printable(text))
