"""Several messages as one text: how things stand now, a paragraph for each group, worst first."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from tfwatch.alerts import wording
from tfwatch.alerts.messages import Event, Item, Message, Outage, Summary
from tfwatch.alerts.wording import MAX_NAMED, Style, counted, quote, some
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.severity import severity

SILENCE_FOR = "7d"


class Mention(NamedTuple):
    """The latest that a summary's messages say of one finding."""

    workspace: str
    event: Event
    item: Item
    is_new: bool  # People have not heard of it before.

    @property
    def is_open(self) -> bool:
        return self.event is not Event.RESOLVED

    @property
    def is_delete(self) -> bool:
        return self.is_open and self.item.is_delete


class Paragraph(NamedTuple):
    headline: str
    details: Sequence[str] = ()

    @property
    def size(self) -> int:
        """At its shortest, with the blank line after it."""
        return len(self.headline) + 2


def title(summary: Summary, style: Style) -> str:
    names = list(dict.fromkeys(part.workspace or "" for part in summary.parts))
    where = style.name(names[0]) if len(names) == 1 else counted(len(names), "workspace")
    mentions = _mentions(summary)
    deletes = [each for each in mentions if each.is_delete]
    others = [each for each in mentions if each.is_open and not each.is_delete]
    new = sum(each.is_new for each in others)
    states = Counter(part.event for part in _latest_on_failures(summary))
    retired = sum(part.event is Event.RETIRED for part in summary.parts)
    resolved = sum(not each.is_open for each in mentions)
    tally = [
        (new, counted(new, "new finding")),
        (len(others) - new, f"news of {counted(len(others) - new, 'finding')}"),
        (states[Event.FAILING], f"{states[Event.FAILING]:,} failing"),
        (states[Event.RECOVERED], f"{states[Event.RECOVERED]:,} recovered"),
        (resolved, f"{counted(resolved, 'finding')} resolved"),
        (retired, f"{retired:,} no longer watched"),
    ]
    rest = ", ".join(words for count, words in tally if count)
    if not deletes:
        return f"{where}: {rest}"
    doomed = _workspaces([each.workspace for each in deletes], style, named=1)
    destroy = wording.destroy_title(len(deletes), doomed)
    return f"{destroy}. Also, in {where}: {rest}" if rest else destroy


def body(summary: Summary, style: Style, limit: int) -> str:
    """Every headline that fits, and then details for the worst of them. The rest is counted."""
    paragraphs = list(_paragraphs(summary, style))
    room = limit - len(wording.left_out(len(paragraphs)))
    shown = paragraphs[: _how_many_fit(paragraphs, room)]
    room -= sum(each.size for each in shown)
    texts = []
    for headline, details in shown:
        more = "".join(f"\n{line}" for line in details)
        more = more if len(more) <= room else ""
        room -= len(more)
        texts.append(headline + more)
    if len(shown) < len(paragraphs):
        texts.append(wording.left_out(len(paragraphs) - len(shown)))
    return "\n\n".join(texts)[:limit]


def _how_many_fit(paragraphs: Sequence[Paragraph], room: int) -> int:
    """If not all do, half of the room is kept for details, but no delete goes unnamed for their sake."""
    ends = list(accumulate(each.size for each in paragraphs))
    if ends[-1] <= room:
        return len(paragraphs)
    deletes = sum(each.headline.startswith(wording.DESTROY) for each in paragraphs)
    return min(bisect(ends, room), max(1, deletes, bisect(ends, room // 2)))


def _mentions(summary: Summary) -> list[Mention]:
    latest: dict[int, Mention] = {}
    for part in summary.parts:
        for item in part.findings:
            is_new = part.event is Event.NEW or (item.id in latest and latest[item.id].is_new)
            latest[item.id] = Mention(part.workspace or "", part.event, item, is_new)
    # Nobody knows what became of those in a workspace that is no longer watched.
    return [mention for mention in latest.values() if mention.event is not Event.RETIRED]


def _latest_on_failures(summary: Summary) -> list[Message]:
    return list({part.workspace: part for part in summary.parts if part.failure}.values())


def _paragraphs(summary: Summary, style: Style) -> Iterator[Paragraph]:
    groups = _grouped(_mentions(summary))
    yield from (_open(group, style) for group in groups if group[0].is_delete)
    yield from _failing(summary, style)
    yield from (_open(group, style) for group in groups if group[0].is_open and not group[0].is_delete)
    yield from _retired([part for part in summary.parts if part.event is Event.RETIRED], style)
    yield from _recovered(summary, style)
    yield from (_ended(group, style) for group in groups if not group[0].is_open)


def _grouped(mentions: Sequence[Mention]) -> list[list[Mention]]:
    """Those of which the same can be said, worst first. Many groups that are alike count as one."""
    alike = defaultdict(set)
    for mention in mentions:
        alike[mention.item.likeness].add(mention.item.group)
    groups = defaultdict(list)
    for mention in sorted(mentions, key=lambda each: severity(each.item, each.item.address)):
        item = mention.item
        if len(alike[item.likeness]) > MAX_NAMED or not item.group or item.is_delete:
            subject = item.likeness
        else:
            subject = item.group
        event = Event.NEW if mention.is_new and mention.is_open else mention.event
        groups[subject, event, mention.is_new, item.verdict, item.drifted, item.reset].append(mention)
    return list(groups.values())


def _open(group: Sequence[Mention], style: Style) -> Paragraph:
    first = group[0]
    news = "" if first.is_new else f" ({wording.NEWS[first.event]})"
    headline = f"{wording.headline(first.item, style)}{_reach(group, style)}{news}"
    details = wording.details(first.item, style)
    # A group's silence covers neither a delete nor new drift.
    can_silence = not first.is_delete and first.item.verdict is not Verdict.DRIFT and not first.item.drifted
    is_one_group = first.item.group and all(each.item.group == first.item.group for each in group)
    if can_silence and is_one_group:
        details.append(style.command(f"tfwatch silence add --group {first.item.group} --for {SILENCE_FOR}"))
    return Paragraph(headline, details)


def _ended(group: Sequence[Mention], style: Style) -> Paragraph:
    first = group[0]
    outcome = "Came and went" if first.is_new else "Resolved"
    outcome = "No longer proven" if first.item.reset else outcome
    headline = f"{outcome}: {wording.resource(first.item, style)}{_reach(group, style)}"
    notes = [f"It was {wording.past(first.item)}.", wording.epilogue(first.item)]
    return Paragraph(headline, [" ".join(notes).strip()])


def _reach(group: Sequence[Mention], style: Style) -> str:
    others = len({(each.item.address, each.item.deposed) for each in group}) - 1
    like_it = f" and {others:,} like it" if others else ""
    return f"{like_it} in {_workspaces([each.workspace for each in group], style)}"


def _failing(summary: Summary, style: Style) -> Iterator[Paragraph]:
    """A paragraph for each error, or one for a whole kind where its errors are many."""
    kinds: defaultdict[str, dict[str, Outage]] = defaultdict(dict)
    for part in _latest_on_failures(summary):
        if part.event is Event.FAILING and part.failure:
            kinds[part.failure.kind][part.workspace or ""] = part.failure
    for failures in kinds.values():
        errors: defaultdict[str, list[str]] = defaultdict(list)
        for workspace, failure in failures.items():
            errors[failure.group or failure.error].append(workspace)
        are_many = len(errors) > MAX_NAMED
        for names in [list(failures)] if are_many else errors.values():
            details = wording.about_failure(failures[names[0]], style)
            if are_many:
                details.append(f"That is one of {len(errors):,} errors of its kind; see tfwatch status.")
            yield Paragraph(f"Plans are failing in {_workspaces(names, style)}", details)


def _recovered(summary: Summary, style: Style) -> Iterator[Paragraph]:
    began_here = {part.workspace for part in summary.parts if part.event is Event.FAILING}
    recovered = [part for part in _latest_on_failures(summary) if part.event is Event.RECOVERED]
    if known := [part.workspace or "" for part in recovered if part.workspace not in began_here]:
        yield Paragraph(f"Plans have recovered in {_workspaces(known, style)}")
    if brief := [part for part in recovered if part.workspace in began_here]:
        names = [part.workspace or "" for part in brief]
        errors = [quote(part.failure.error, style) for part in brief[:1] if part.failure]
        yield Paragraph(f"Plans failed, and have recovered, in {_workspaces(names, style)}", errors)


def _retired(parts: Sequence[Message], style: Style) -> Iterator[Paragraph]:
    """Each that left resources behind has a paragraph of its own."""
    for part in parts:
        if part.resources:
            name = quote(part.workspace or "", style)
            headline = f"No longer watched, with {counted(part.resources, 'resource')} left: {name}"
            yield Paragraph(headline, wording.left_behind(part, style))
    if empty := [part.workspace or "" for part in parts if not part.resources]:
        yield Paragraph(f"No longer watched: {_workspaces(empty, style)}")


def _workspaces(names: Sequence[str], style: Style, named: int = MAX_NAMED) -> str:
    distinct = sorted(set(names))
    if len(distinct) <= named:
        return some(distinct, style)
    count = counted(len(distinct), "workspace")
    return f"{count}: {some(distinct, style)}" if named > 1 else count
