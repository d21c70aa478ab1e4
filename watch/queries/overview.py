"""One page of `status`, narrowed by filters. Every count is of what the filters let through."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from tfwatch.watch.queries.filters import Filters, Silenced
from tfwatch.watch.queries.listing import Entry, Listing, Listings
from tfwatch.watch.queries.paging import Paged, paged
from tfwatch.watch.queries.rows import OverviewRow, by_group, group_row_says, row_of, worst_first
from tfwatch.watch.watcher import Watcher

MAX_LABELS = 100


class Overview(NamedTuple):
    listed: Paged[OverviewRow]
    counts: Counter[str]  # The findings or the workspaces in each state, with the other filters as they are.
    workspaces: int  # That the rows of all pages are about, as is `last_run`.
    last_run: datetime | None
    silenced: int  # The findings that `silenced=only` would list. A cascade counts with its root.
    watched: int  # Whatever the filters, as are `labels`.
    labels: list[str]  # The commonest, to choose from.


def overview(watcher: Watcher, listings: Listings, filters: Filters, page: int) -> Overview:
    """Of all that is still watched."""
    with watcher.database.reading() as session:
        every = listings.read(session, watcher.settings.ignore, watcher.now())
    watched = [listing for listing in every if not listing.row.retired]
    labelled = [listing for listing in watched if filters.admit_labels(listing.row.labels)]

    findings = _findings(labelled, filters, filters.silenced)
    silenced = _findings([listing for listing in labelled if listing.current.silenced], filters, "only")
    with_findings = {entry.name for entry in findings}
    named = _workspaces(labelled, filters)
    involved = (
        each.workspace for each in labelled if each.workspace in named or each.workspace.name in with_findings
    )
    countable = [*findings, *involved]
    if filters.states:
        entries = [entry for entry in countable if filters.admit_states(entry.states)]
    else:  # A workspace's findings speak for it, unless it has failed since.
        entries = findings + [
            each for each in named if "failed" in each.states or each.name not in with_findings
        ]

    entries = worst_first(entries)
    rows = [[entry] for entry in entries] if filters.groups else by_group(entries)
    shown = {entry.name for entry in entries}
    last_runs = [listing.row.last_run_at for listing in labelled if listing.workspace.name in shown]
    labels = Counter(f"{key}={text}" for listing in watched for key, text in listing.row.labels.items())
    return Overview(
        listed=paged(rows, page).map(lambda members: row_of(members, watcher.settings.recurrence)),
        counts=Counter(state for entry in countable for state in entry.states),
        workspaces=len(shown),
        last_run=max(filter(None, last_runs), default=None),
        silenced=sum(filters.admit_states(entry.states) for entry in silenced),
        watched=len(watched),
        labels=sorted(label for label, _ in labels.most_common(MAX_LABELS)),
    )


def _findings(labelled: Sequence[Listing], filters: Filters, silenced: Silenced) -> list[Entry]:
    """A finding that the text names comes out of its fold, unless its root is named too."""
    roots = [entry for listing in labelled for entry in _shown(listing, silenced)]
    named = _named(roots, filters)
    followers = (each for entry in roots if entry not in named for each in entry.cascade)
    return [*(entry for entry in roots if entry in named), *filter(filters.admit, followers)]


def _workspaces(labelled: Sequence[Listing], filters: Filters) -> set[Entry]:
    return set() if filters.silenced == "only" else _named([each.workspace for each in labelled], filters)


def _named(entries: Sequence[Entry], filters: Filters) -> set[Entry]:
    """Those that match by themselves, and the groups that match only by the row that they share."""
    named = set(filter(filters.admit, entries))
    if filters.words:
        for members in by_group(filter(filters.admit_group, entries)):
            if named.isdisjoint(members) and group_row_says(members, filters.words):
                named.update(members)
    return named


def _shown(listing: Listing, silenced: Silenced) -> list[Entry]:
    if silenced == "only":
        return listing.silenced
    return listing.unsilenced if silenced == "hidden" else listing.everything
