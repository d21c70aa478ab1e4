"""Read what an engine printed, be it the JSON stream of `plan` or text meant for people."""

import io
import re
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from tfwatch.engine.commands import Release
from tfwatch.engine.process import Exited

MAX_ERRORS = 20
TEXT_KEPT = 16 << 10

_WANTED = re.compile(rb'"type":\s*"(?:version|diagnostic|change_summary|outputs)"')
_PLANNED = re.compile(rb'"type":\s*"planned_')  # A change, a move or an action.
# The stream, and what GitHub's setup actions add: their commands repeat the output, and a runner obeys them.
_NOT_PROSE = re.compile(rb'"@timestamp"|^\[command\]|^::(?:debug|error|set-output)\b')
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|^[ \t]*[│╷╵] ?", re.MULTILINE)
# Terragrunt puts the word before each line, and some errors of `init` only begin with it.
_HEADING = re.compile(r"^(?:(?:Error: )+(?=\S)|(Warn(?:ing)?): |(?=Error [a-z]+ing ))", re.MULTILINE)
_PLACE = re.compile(r"^(?:Error:)? *[Oo]n (.+?) line (\d+)(?:, in (.*))?:", re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Diagnostic:
    """One error. Its summary and detail may quote secrets."""

    summary: str
    detail: str = ""
    file: str = ""
    line: int = 0
    block: str = ""  # As in 'variable "region"'.

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.file else ""
        return f"{place}{self.summary}\n{self.detail}".strip()


@dataclass
class Output:
    release: Release | None = None
    totals: dict[str, int] = field(default_factory=dict)
    errors: list[Diagnostic] = field(default_factory=list)
    text: str = field(default="", repr=False)  # The end of what a failed command printed outside the stream.
    plans_something: bool = False  # Moves and outputs included, which the totals leave out.

    @property
    def says_clean(self) -> bool:
        finished = bool(self.release and self.totals)
        return finished and not any(self.totals.values()) and not self.plans_something


class _Position(Struct):
    line: int = 0


class _Range(Struct):
    filename: str = ""
    start: _Position = msgspec.field(default_factory=_Position)


class _Snippet(Struct):
    context: str | None = None


class _Diagnostic(Struct):
    severity: str
    summary: str
    detail: str = ""
    range: _Range | None = None
    snippet: _Snippet | None = None


class _OutputChange(Struct):
    action: str = ""


class _Event(Struct):
    terraform: str | None = None
    tofu: str | None = None
    changes: dict[str, int | str] = {}
    outputs: dict[str, _OutputChange] = {}
    diagnostic: _Diagnostic | None = None


def read_output(finished: Exited) -> Output:
    output = Output(plans_something=bool(_PLANNED.search(finished.stdout)))
    for line in io.BytesIO(finished.stdout):
        if event := _event(line):
            _note(event, output)
    if finished.code:
        printed = (_prose(finished.stdout), finished.stderr[-TEXT_KEPT:])
        output.text = _DECORATION.sub("", "\n".join(printed)).strip()
        output.errors = output.errors or _errors_in(output.text)
    return output


def _prose(stdout: bytes) -> str:
    lines = (line for line in io.BytesIO(stdout) if not _NOT_PROSE.search(line))
    return b"".join(lines)[-TEXT_KEPT:].decode(errors="replace").rstrip()


def _event(line: bytes) -> _Event | None:
    try:
        return msgspec.json.decode(line, type=_Event) if _WANTED.search(line) else None
    except ValueError:  # Wrappers and hooks print here too.
        return None


def _note(event: _Event, output: Output) -> None:
    if version := event.tofu or event.terraform:
        output.release = Release(bool(event.tofu), version)
    output.totals |= {name: count for name, count in event.changes.items() if isinstance(count, int)}
    output.plans_something |= any(change.action != "noop" for change in event.outputs.values())
    found = event.diagnostic
    if found and found.severity == "error" and len(output.errors) < MAX_ERRORS:
        place = found.range or _Range()
        block = (found.snippet and found.snippet.context) or ""
        summary, detail = found.summary[:TEXT_KEPT], found.detail[:TEXT_KEPT]
        output.errors.append(Diagnostic(summary, detail, place.filename, place.start.line, block))


def _errors_in(text: str) -> list[Diagnostic]:
    _, *parts = _HEADING.split(text)
    errors = []
    for warning, body in zip(parts[::2], parts[1::2], strict=True):
        summary, _, detail = body.partition("\n")
        if not warning:
            place = _PLACE.search(detail)
            file, line, block = (place[1], int(place[2]), place[3] or "") if place else ("", 0, "")
            errors.append(Diagnostic(summary, detail.strip(), file, line, block))
    return errors[:MAX_ERRORS]
