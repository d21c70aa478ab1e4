"""A message as text for people, within a receiver's limit."""

import re
import shlex
from collections.abc import Sequence
from datetime import datetime

from tfwatch.alerts.messages import ENDINGS, Event, Item, Message, Outage
from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.real_changes import named
from tfwatch.findings.severity import severity
from tfwatch.plans.addresses import with_deposed
from tfwatch.plans.history import short_commit

MAX_NAMED = 3  # Of a finding's attributes, of its cascade, and of its real changes.
MAX_QUOTE_LENGTH = 300
MAX_COMMAND_LENGTH = 1000
CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f]")
DESTROY = "DESTROY"
NEWS = {
    Event.DELETE: "now to be destroyed",
    Event.PHANTOM: "now proven phantom",
    Event.HAZARD: "with a new hazard",
    Event.DRIFT: "with a new change made outside Terraform",
    Event.PENDING: "joined by a real change",
    Event.UNSILENCED: "still open, and no longer silenced",
    Event.RESOLVED: "resolved",
}
TITLES = {
    Event.NEW: "{workspace}: {count} new {findings}",
    **{event: f"{{workspace}}: {{count}} {{findings}} {news}" for event, news in NEWS.items()},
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
    workspace, count = quote(message.workspace or "", style), len(message.findings)
    if deletes := len(message.deletes):
        also = f", and {counted(count - deletes, 'other finding')}" if count > deletes else ""
        return destroy_title(deletes, workspace) + also
    findings = "finding" if count == 1 else "findings"
    return TITLES[message.event].format(workspace=workspace, count=f"{count:,}", findings=findings)


def destroy_title(resources: int, where: str) -> str:
    return f"{DESTROY} planned for {counted(resources, 'resource')} in {where}"


def body(message: Message, style: Style, limit: int) -> str:
    """Whole findings for as long as they fit, worst first, and then a count of the rest."""
    paragraphs = _about_workspace(message, style)
    link = [style.link(message.url, "Open the workspace")] if message.url else []
    room = limit - len("\n\n".join([*paragraphs, left_out(len(message.findings)), *link]))
    worst_first = sorted(message.findings, key=lambda item: severity(item, item.address))
    for shown, item in enumerate(worst_first):
        paragraph = _ended(item, message.event, style) if message.event in ENDINGS else _open(item, style)
        room -= len(paragraph) + 2
        if room < 0:
            paragraphs.append(left_out(len(worst_first) - shown))
            break
        paragraphs.append(paragraph)
    return "\n\n".join([*paragraphs, *link])[:limit]


def headline(item: Item, style: Style) -> str:
    verdict = f"{DESTROY}, at the next apply" if item.is_delete else VERDICTS[item.verdict]
    return f"{verdict}: {resource(item, style)}"


def description(item: Item, style: Style) -> str:
    planned = f"Plans {style.prose(item.action)} it" if item.action else "Nothing is planned"
    attributes = f" for {some(item.attributes, style)}" if item.attributes and item.action else ""
    where = f" ({quote(f'{item.location.path}:{item.location.line}', style)})" if item.location else ""
    cascade = f" It drags along {some(item.cascade, style)}." if item.cascade else ""
    real = "".join(
        f" {REAL_CHANGES[verdict]}: {some(names, style)}." if names else f" {REAL_CHANGES[verdict]}."
        for verdict, names in named(item.real_changes, item.address).items()
    )
    module = _module(item, style)
    again = " It has drifted before, and keeps coming back." if item.came_back else ""
    return f"{planned}{attributes}: {item.why}{where}.{again}{module} {_since(item, style)}{cascade}{real}"


def details(item: Item, style: Style) -> list[str]:
    """The lines under an open finding's headline."""
    command = style.command(item.command)
    command = command if len(command) <= MAX_COMMAND_LENGTH else style.command("tfwatch status")
    pages = {"finding": item.url, "line": item.line_url, "commit": item.commit_url}
    links = [style.link(url, f"Open the {name}") for name, url in pages.items() if url]
    return [description(item, style), command, *links]


def past(item: Item) -> str:
    """What a finding was, once it has ended."""
    return (
        f"{'to be destroyed' if item.is_delete else item.verdict or 'hazard'}, since {_time(item.first_seen)}"
    )


def epilogue(item: Item) -> str:
    if item.reset:
        return "Its proof was reset, so it counts as a real change again."
    if item.superseded_by:
        return "Another change is planned for it now."
    return "The delete has been applied, or is no longer planned." if item.is_delete else ""


def about_failure(failure: Outage, style: Style) -> list[str]:
    error = f"Since {_time(failure.since)}: {quote(failure.error, style)}"
    return [error, style.prose(failure.advice), style.command(failure.command)]


def left_behind(retired: Message, style: Style) -> list[str]:
    resources = counted(retired.resources or 0, "resource")
    return [
        f"Its state still held {resources} at its last plan, which nothing watches now. "
        "Destroy what is left, or if the workspace has moved, give its history to the new name.",
        style.command(shlex.join(["tfwatch", "rename", retired.workspace or "", "NEW"])),
    ]


def _module(item: Item, style: Style) -> str:
    if not item.module_source:
        return ""
    version = f", version {quote(item.module_version, style)}" if item.module_version else ""
    return f" It is in the module {quote(item.module_source, style)}{version}."


def _since(item: Item, style: Style) -> str:
    seen, commit = _time(item.first_seen), item.commit
    if commit is None:
        return f"Since {seen}."
    subject, author = quote(commit.subject, style), quote(commit.author, style)
    edit = f'{quote(short_commit(commit.id), style)} "{subject}" by {author} on {commit.at:%Y-%m-%d}'
    if item.began_with_commit:
        return f"Began with commit {edit}. First seen {seen}."
    return f"Since {seen}. Last edited in {edit}."


def _open(item: Item, style: Style) -> str:
    return "\n".join([headline(item, style), *details(item, style)])


def _ended(item: Item, event: Event, style: Style) -> str:
    cascade = f", and {len(item.cascade):,} that it dragged along" if item.cascade else ""
    ended = f"{resource(item, style)} ({past(item)}){cascade}"
    return f"{ended}. {epilogue(item)}" if event is Event.RESOLVED and epilogue(item) else ended


def _about_workspace(message: Message, style: Style) -> list[str]:
    paragraphs = ["\n".join(left_behind(message, style))] if message.resources else []
    if message.failure and message.event is Event.FAILING:
        paragraphs.append("\n".join(about_failure(message.failure, style)))
    elif message.failure:
        paragraphs.append(f"Plans had been failing since {_time(message.failure.since)}.")
    return paragraphs


def left_out(count: int) -> str:
    return f"{count:,} more not shown; see tfwatch status."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def resource(item: Item, style: Style) -> str:
    return quote(with_deposed(item.address, item.deposed), style)


def some(names: Sequence[str], style: Style) -> str:
    return in_a_line([quote(name, style) for name in names], MAX_NAMED)


def quote(text: str, style: Style) -> str:
    clipped = text if len(text) <= MAX_QUOTE_LENGTH else f"{text[:MAX_QUOTE_LENGTH]}…"
    return style.name(CONTROL_CODES.sub(" ", clipped))


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
