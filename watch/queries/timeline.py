"""A workspace's runs, resource by resource. What no apply settles is one unbroken stripe."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfwatch.diagnosis.model import Key
from tfwatch.findings.cascades import families
from tfwatch.storage import findings, runs
from tfwatch.storage.findings import Span
from tfwatch.watch import phrases
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.queries.paging import Paged, paged
from tfwatch.watch.queries.runs import run_view
from tfwatch.watch.queries.spans import UNKNOWN, Piece, pieces
from tfwatch.watch.views import FindingView, RunView
from tfwatch.watch.watcher import Watcher

MAX_RUNS = 60
MAX_STRIPES = 40
RESOLVED = "resolved"


class Bar(NamedTuple):
    """Runs in a row that said the same of one resource. Positions count from the timeline's first run."""

    start: int
    runs: int
    action: str
    state: str | None  # Its finding's, or resolved; failed or partial; None where nothing is planned.
    applied: tuple[int, ...]  # The runs that showed it had survived an apply.
    carries: str | None  # The state from before a failed or partial run, which ends no streak.


class Stripe(NamedTuple):
    resource: str
    finding: int  # The open one, or else the latest.
    state: str
    follows: bool  # It is in the cascade of the nearest stripe above that does not follow.
    bars: list[Bar]


class Timeline(NamedTuple):
    runs: list[RunView]  # Oldest first.
    stripes: Paged[Stripe]
    is_latest: bool
    older: int | None = None  # Pass it as `before` to get the runs that came earlier.
    newer: int | None = None  # Likewise for those that came later. None if they are the latest.


def timeline(
    watcher: Watcher,
    workspace: str,
    about: Sequence[FindingView],
    before: int | None = None,
    page: int = 1,
    *,
    others: bool = True,
) -> Timeline:
    """Stripes for the findings in `about`, in their order, then for the other resources that changed."""
    with watcher.database.reading() as session:
        row = find_workspace(session, workspace)
        found = runs.page(session, row.id, before, MAX_RUNS + 1)
        window = found[:MAX_RUNS][::-1]
        if not window:
            return Timeline([], paged([], page), is_latest=before is None)
        first, last = window[0].row.seq, window[-1].row.seq
        after_next_window = runs.by_seq(session, row.id, [last + MAX_RUNS + 1]).values()
        stretches = runs.inconclusive(session, row.id, first)
        spans: dict[Key, list[Span]] = {}
        for span in findings.spans(session, row.id, first, last):
            spans.setdefault(Key(span.address, span.deposed), []).append(span)

    states = {finding.id: phrases.state(finding) for finding in about if not finding.resolved_at}
    heads = _heads(about)
    if others:
        for key in sorted(spans, key=lambda key: -spans[key][-1].row.first_seq):
            heads.setdefault(key, _Head(spans[key][-1].row.finding_id))
    heads = {key: head for key, head in heads.items() if key in spans}
    # One wide cascade must not push the next root off the first page.
    by_need = sorted(heads, key=lambda key: (heads[key].finding not in states, heads[key].root is not None))
    chosen = paged(by_need, page, MAX_STRIPES)
    drawn = set(chosen.rows)
    stripes = [
        Stripe(
            phrases.resource(*key),
            finding,
            states.get(finding, RESOLVED),
            root in drawn,
            list(_bars(pieces(spans[key], stretches, first, last), states)),
        )
        for key, (finding, root) in heads.items()
        if key in drawn
    ]
    return Timeline(
        runs=[run_view(run) for run in window],
        stripes=Paged(stripes, chosen.page, chosen.pages, chosen.total),
        is_latest=last >= row.last_seq,
        older=window[0].row.id if len(found) > MAX_RUNS else None,
        newer=next((run.row.id for run in after_next_window), None),
    )


class _Head(NamedTuple):
    finding: int
    root: Key | None = None  # That it follows.


def _heads(about: Sequence[FindingView]) -> dict[Key, _Head]:
    """By resource, with cascades after their root."""
    heads = {}
    for root, cascade in families(about):
        key = Key(root.address, root.deposed)
        heads[key] = _Head(root.id)
        heads |= {Key(each.address, each.deposed): _Head(each.id, key) for each in cascade}
    return heads


def _bars(laid: Sequence[Piece], states: Mapping[int, str]) -> Iterator[Bar]:
    origin, last_known = laid[0].first_seq, None
    for piece in laid:
        start, length = piece.first_seq - origin, piece.last_seq - piece.first_seq + 1
        if piece.action == UNKNOWN:
            yield Bar(start, length, UNKNOWN, "failed" if piece.failed else "partial", (), last_known)
            continue
        span = piece.span.row if piece.span else None
        last_known = states.get(span.finding_id, RESOLVED) if span else None
        yield Bar(start, length, piece.action, last_known, tuple(seq - origin for seq in piece.applied), None)
