"""Where one workspace stands, whether it is still watched or not."""

from typing import NamedTuple

from tfwatch.findings.current import read_open_findings
from tfwatch.storage import runs
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.queries.listing import Listing
from tfwatch.watch.queries.paging import Paged, paged
from tfwatch.watch.queries.rows import OverviewRow, row_of, worst_first
from tfwatch.watch.watcher import Watcher


class Standing(NamedTuple):
    state: str
    partial: bool  # Its last plan was.
    findings: Paged[OverviewRow]  # Silenced ones too, each root in a row of its own.


def standing(watcher: Watcher, name: str, page: int) -> Standing:
    with watcher.database.reading() as session:
        workspace = find_workspace(session, name)
        (current,) = read_open_findings(session, [workspace], watcher.settings.ignore, watcher.now())
        last = runs.page(session, workspace.id, None, 1)
        partial = any(run.row.partial and run.row.result != "skipped" for run in last)
    listing, recurrence = Listing(current), watcher.settings.recurrence
    findings = paged(worst_first(listing.everything), page).map(lambda entry: row_of([entry], recurrence))
    return Standing(listing.state, partial, findings)
