"""One page of `status`, narrowed by filters."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from math import ceil
from typing import Literal, NamedTuple

from tfwatch.findings.cascades import Family
from tfwatch.findings.current import OpenFindings
from tfwatch.storage import workspaces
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

    @cached_property
    def words(self) -> set[str]:
        return set(self.text.casefold().split())

    def admit_text(self, entry: Entry) -> bool:
        return all(map(entry.text.__contains__, self.words))

    def admit_labels(self, labels: Mapping[str, str]) -> bool:
        """`team=platform`, or either half alone."""
        wanted = {part.strip().casefold() for part in self.label.split("=", 1)} - {""}
        return not wanted or any(wanted <= {key.casefold(), text.casefold()} for key, text in labels.items())


class OverviewRow(NamedTuple):
    """A finding with its cascade, or else a workspace."""

    state: str
    workspace: str
    since: datetime | None
    why: str
    family: Family[FindingView] | None = None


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
        if workspace is None:
            known = [row for row in workspaces.every(session) if not row.retired]
        else:
            known = [find_workspace(session, workspace)]
        labelled = [row for row in known if filters.admit_labels(row.labels)]
        listed = listings.read(session, labelled, watcher.settings.ignore, watcher.now())
    entries = [entry for listing in listed for entry in _findings(listing, filters)]
    whole = [] if workspace or filters.silenced == "only" else listed
    whole = [listing for listing in whole if filters.admit_text(listing.workspace)]
    countable = entries + [listing.workspace for listing in whole]
    if filters.state:
        entries = [entry for entry in countable if filters.state in entry.states]
    else:  # A workspace's findings speak for it, unless it has failed since.
        entries += [each.workspace for each in whole if each.state == "failed" or not _shown(each, filters)]
    entries.sort(key=lambda entry: entry.order)

    pages = max(1, ceil(len(entries) / PAGE_ROWS))
    page = min(page, pages)
    on_page = entries[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    labels = Counter(f"{key}={text}" for row in known for key, text in row.labels.items())
    return Overview(
        rows=[_row(entry, watcher.settings.recurrence) for entry in on_page],
        page=page,
        pages=pages,
        matching=len(entries),
        counts=Counter(chain.from_iterable(entry.states for entry in countable)),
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
        if not filters.words or filters.admit_text(entry):
            yield entry
        else:
            yield from filter(filters.admit_text, entry.cascade)


def _row(entry: Entry, recurrence: int) -> OverviewRow:
    current, workspace = entry.current, entry.current.workspace
    if entry.finding is None:
        (state,) = entry.states
        return OverviewRow(
            state, workspace.name, workspace.failing_since or workspace.last_run_at, _why(current)
        )
    root, *cascade = (
        finding_view(e.finding, current, recurrence) for e in (entry, *entry.cascade) if e.finding
    )
    family = Family(root, cascade)
    return OverviewRow(phrases.state(root), workspace.name, root.since, phrases.why(root, cascade), family)


def _why(current: OpenFindings) -> str:
    if failure := current.workspace.failure:
        return failure.message
    if current.findings:
        silenced = f", {len(current.silenced):,} silenced" if current.silenced else ""
        return phrases.count(len(current.findings), "finding") + silenced
    reasons = {"changes": phrases.NO_RESOURCE_CHANGES, None: "not yet planned"}
    return reasons.get(current.workspace.last_result, "")
