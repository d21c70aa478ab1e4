"""A message as text for people, within a receiver's limit."""

import re
from collections.abc import Sequence
from datetime import datetime

from tfwatch.alerts.messages import Event, Item, Message
from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.real_changes import named
from tfwatch.findings.severity import severity

MAX_NAMED = 3  # Of a finding's attributes, of its cascade, and of its real changes.
MAX_QUOTE_LENGTH = 300
MAX_COMMAND_LENGTH = 1000
CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f]")
TITLES = {
    Event.NEW: "{workspace}: {count} new {findings}",
    Event.PHANTOM: "{workspace}: {count} {findings} now proven phantom",
    Event.HAZARD: "{workspace}: {count} {findings} with a new hazard",
    Event.DRIFT: "{workspace}: {count} {findings} with a new change made outside Terraform",
    Event.PENDING: "{workspace}: {count} {findings} joined by a real change",
    Event.UNSILENCED: "{workspace}: {count} {findings} still open, and no longer silenced",
    Event.RESOLVED: "{workspace}: {count} {findings} resolved",
    Event.FAILING: "{workspace}: plans are failing",
    Event.RECOVERED: "{workspace}: plans have recovered",
    Event.RETIRED: "{workspace} is no longer watched, so its alerts have ended",
    Event.NOT_RECORDING: "tfwatch cannot record runs, so nothing new can alert; check its disk and database",
    Event.RECORDING: "tfwatch can record runs again",
    Event.TEST: "A test from tfwatch doctor: this receiver works",
}
VERDICTS = {
    Verdict.PHANTOM: "Phantom, applying will not settle it",
    Verdict.SUSPECTED: "Suspected phantom",
    Verdict.PENDING: "Pending",
    Verdict.DRIFT: "Drift",
    None: "Hazard",
}
REAL_CHANGES = {
    Verdict.DRIFT: "Also changed outside Terraform",
    Verdict.PENDING: "Also a real change, waiting to be applied",
}


class Style:
    """Plain text. A receiver that has markup overrides these, so that users' text stays text."""

    def prose(self, text: str) -> str:
        return text

    def name(self, text: str) -> str:
        return text

    def command(self, text: str) -> str:
        return f"Next: {text}"

    def link(self, url: str, label: str) -> str:
        return url


def title(message: Message, style: Style) -> str:
    count = len(message.findings)
    return TITLES[message.event].format(
        workspace=style.name(message.workspace or ""),
        count=f"{count:,}",
        findings="finding" if count == 1 else "findings",
    )


def body(message: Message, style: Style, limit: int) -> str:
    """Whole findings for as long as they fit, worst first, and then a count of the rest."""
    ended = message.event in (Event.RESOLVED, Event.RETIRED)
    paragraphs = _about_failure(message, style)
    link = [style.link(message.url, "Open the workspace")] if message.url else []
    room = limit - len("\n\n".join([*paragraphs, _left_out(len(message.findings)), *link]))
    worst_first = sorted(message.findings, key=lambda item: severity(item, item.address))
    for shown, item in enumerate(worst_first):
        paragraph = _ended(item, style) if ended else _open(item, style)
        room -= len(paragraph) + 2
        if room < 0:
            paragraphs.append(_left_out(len(worst_first) - shown))
            break
        paragraphs.append(paragraph)
    return "\n\n".join([*paragraphs, *link])[:limit]


def headline(item: Item, style: Style) -> str:
    return f"{VERDICTS[item.verdict]}: {_resource(item, style)}"


def description(item: Item, style: Style) -> str:
    planned = f"Plans {style.prose(item.action)} it" if item.action else "Nothing is planned"
    attributes = f" for {_some(item.attributes, style)}" if item.attributes and item.action else ""
    where = f" ({_quote(f'{item.location.path}:{item.location.line}', style)})" if item.location else ""
    cascade = f" It drags along {_some(item.cascade, style)}." if item.cascade else ""
    real = "".join(
        f" {REAL_CHANGES[verdict]}: {_some(names, style)}." if names else f" {REAL_CHANGES[verdict]}."
        for verdict, names in named(item.real_changes, item.address).items()
    )
    return f"{planned}{attributes}: {item.why}{where}. {_since(item, style)}{cascade}{real}"


def _since(item: Item, style: Style) -> str:
    seen, commit = _time(item.first_seen), item.commit
    if commit is None:
        return f"Since {seen}."
    subject, author = _quote(commit.subject, style), _quote(commit.author, style)
    edit = f'{_quote(commit.id[:7], style)} "{subject}" by {author} on {commit.at:%Y-%m-%d}'
    if item.began_with_commit:
        return f"Began with commit {edit}. First seen {seen}."
    return f"Since {seen}. Last edited in {edit}."


def _open(item: Item, style: Style) -> str:
    command = style.command(item.command)
    command = command if len(command) <= MAX_COMMAND_LENGTH else style.command("tfwatch status")
    pages = {"finding": item.url, "line": item.line_url, "commit": item.commit_url}
    links = [style.link(url, f"Open the {name}") for name, url in pages.items() if url]
    return "\n".join([headline(item, style), description(item, style), command, *links])


def _ended(item: Item, style: Style) -> str:
    cascade = f", and {len(item.cascade):,} that it dragged along" if item.cascade else ""
    ended = f"{_resource(item, style)} ({item.verdict or 'hazard'}, since {_time(item.first_seen)}){cascade}"
    if item.reset:
        return f"{ended}. Its proof was reset, so it counts as a real change again."
    return f"{ended}. Another change is planned for it now." if item.superseded_by else ended


def _about_failure(message: Message, style: Style) -> list[str]:
    failure = message.failure
    if failure is None:
        return []
    if message.event is not Event.FAILING:
        return [f"Plans had been failing since {_time(failure.since)}."]
    error = f"Since {_time(failure.since)}: {_quote(failure.error, style)}"
    return ["\n".join([error, style.prose(failure.advice), style.command(failure.command)])]


def _left_out(count: int) -> str:
    return f"{count:,} more not shown; see tfwatch status."


def _resource(item: Item, style: Style) -> str:
    return _quote(f"{item.address} (deposed {item.deposed})" if item.deposed else item.address, style)


def _some(names: Sequence[str], style: Style) -> str:
    return in_a_line([_quote(name, style) for name in names], MAX_NAMED)


def _quote(text: str, style: Style) -> str:
    clipped = text if len(text) <= MAX_QUOTE_LENGTH else f"{text[:MAX_QUOTE_LENGTH]}…"
    return style.name(CONTROL_CODES.sub(" ", clipped))


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
