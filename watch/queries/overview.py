"""One page of `status`, narrowed by filters."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from math import ceil
from typing import Literal, NamedTuple

from tfwatch.config.lists import gathered
from tfwatch.findings.cascades import Family
from tfwatch.findings.current import OpenFindings
from tfwatch.watch import phrases
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.queries.listing import Entry, Listing, Listings
from tfwatch.watch.queries.status import finding_view
from tfwatch.watch.views import FindingView
from tfwatch.watch.watcher import Watcher

Silenced = Literal["hidden", "shown", "only"]

PAGE_ROWS = 50
MAX_LABELS = 100


@dataclass(frozen=True)
class Filters:
    text: str = ""
    state: str = ""
    label: str = ""
    silenced: Silenced = "hidden"
    group: str = ""  # Lists its members, which otherwise share a row.

    @cached_property
    def words(self) -> set[str]:
        return set(self.text.casefold().split())

    def admit(self, entry: Entry) -> bool:
        return self.group in ("", entry.group) and all(map(entry.text.__contains__, self.words))

    def admit_labels(self, labels: Mapping[str, str]) -> bool:
        """`team=platform`, or either half alone."""
        wanted = {part.strip().casefold() for part in self.label.split("=", 1)} - {""}
        return not wanted or any(wanted <= {key.casefold(), text.casefold()} for key, text in labels.items())


class OverviewRow(NamedTuple):
    """A finding with its cascade, or else a workspace. Of a group, it is the worst member."""

    state: str
    workspace: str
    since: datetime | None
    why: str
    family: Family[FindingView] | None = None
    group: str | None = None  # Only if the row stands for several. `workspace` may then be their number.
    resources: str = ""


class Overview(NamedTuple):
    rows: list[OverviewRow]
    page: int
    pages: int
    matching: int
    counts: Counter[str]  # The rows that each state would give, with the other filters as they are.
    workspaces: int
    silenced: int
    last_run: datetime | None
    labels: list[str]  # The commonest, to choose from.


def overview(
    watcher: Watcher, listings: Listings, filters: Filters, page: int, workspace: str | None = None
) -> Overview:
    """Of one workspace's findings, or of all that is still watched. A page past the end gives the last."""
    with watcher.database.reading() as session:
        chosen = None if workspace is None else find_workspace(session, workspace).id
        every = listings.read(session, watcher.settings.ignore, watcher.now())
    known = [each.row for each in every if (each.row.id == chosen if chosen else not each.row.retired)]
    labelled = {row.id for row in known if filters.admit_labels(row.labels)}
    listed = [each for each in every if each.row.id in labelled]
    entries = [entry for listing in listed for entry in _findings(listing, filters)]
    whole = [] if workspace or filters.silenced == "only" else listed
    whole = [listing for listing in whole if filters.admit(listing.workspace)]
    countable = entries + [listing.workspace for listing in whole]
    if filters.state:
        entries = [entry for entry in countable if filters.state in entry.states]
    else:  # A workspace's findings speak for it, unless it has failed since.
        entries += [each.workspace for each in whole if each.state == "failed" or not _shown(each, filters)]
    entries.sort(key=lambda entry: entry.order)
    row_of = _no_group if workspace or filters.group else _group
    rows = gathered(entries, row_of)

    pages = max(1, ceil(len(rows) / PAGE_ROWS))
    page = min(page, pages)
    on_page = rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    labels = Counter(f"{key}={text}" for row in known for key, text in row.labels.items())
    return Overview(
        rows=[_row(members, watcher.settings.recurrence) for members in on_page],
        page=page,
        pages=pages,
        matching=len(rows),
        counts=Counter(chain.from_iterable(map(_states, gathered(countable, row_of)))),
        workspaces=len(known),
        silenced=sum(len(listing.current.silenced) for listing in listed),
        last_run=max(filter(None, (row.last_run_at for row in known)), default=None),
        labels=sorted(label for label, _ in labels.most_common(MAX_LABELS)),
    )


def _shown(listing: Listing, filters: Filters) -> list[Entry]:
    if filters.silenced == "only":
        return listing.silenced
    return listing.unsilenced if filters.silenced == "hidden" else listing.everything


def _findings(listing: Listing, filters: Filters) -> Iterator[Entry]:
    """A finding that the text names comes out of its fold, unless its root is named too."""
    for entry in _shown(listing, filters):
        if filters.admit(entry):
            yield entry
        else:
            yield from filter(filters.admit, entry.cascade)


def _group(entry: Entry) -> str | None:
    """What is silenced shares no row with what is not."""
    silenced = entry.finding is not None and entry.finding.id in entry.current.silenced
    return entry.group and f"{entry.group} {silenced}"


def _no_group(_: Entry) -> None:
    return None


def _states(members: Sequence[Entry]) -> set[str]:
    return {state for entry in members for state in entry.states}


def _row(members: Sequence[Entry], recurrence: int) -> OverviewRow:
    worst, rows = members[0], [entry.current.workspace for entry in members]
    reach = phrases.reach(row.name for row in rows)
    group = worst.group if len(members) > 1 else None
    if worst.finding is None:
        since = min(filter(None, (row.failing_since or row.last_run_at for row in rows)), default=None)
        return OverviewRow(worst.states[0], reach, since, _why(worst.current), group=group)
    families = [_family(entry, recurrence) for entry in members]
    roots = [family.root for family in families]
    why = phrases.why_group(families) if group else phrases.why(*families[0])
    since = min(root.since for root in roots)
    return OverviewRow(
        phrases.state(roots[0]), reach, since, why, families[0], group, phrases.resources(roots)
    )


def _family(entry: Entry, recurrence: int) -> Family[FindingView]:
    entries = (entry, *entry.cascade)
    root, *cascade = (
        finding_view(each.finding, entry.current, recurrence) for each in entries if each.finding
    )
    return Family(root, cascade)


def _why(current: OpenFindings) -> str:
    if failure := current.workspace.failure:
        return failure.message
    if current.findings:
        silenced = f", {len(current.silenced):,} silenced" if current.silenced else ""
        return phrases.count(len(current.findings), "finding") + silenced
    reasons = {"changes": phrases.NO_RESOURCE_CHANGES, None: "not yet planned"}
    return reasons.get(current.workspace.last_result, "")
