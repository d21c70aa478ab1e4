"""A workspace's runs, resource by resource. What no apply settles is one unbroken stripe."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfwatch.diagnosis.model import Key
from tfwatch.findings.cascades import families
from tfwatch.storage import findings, runs
from tfwatch.storage.findings import Span
from tfwatch.watch import phrases
from tfwatch.watch.lookup import find_workspace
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
    applied: int | None  # The run that showed it had survived an apply.
    carries: str | None  # The state from before a failed or partial run, which ends no streak.


class Stripe(NamedTuple):
    resource: str
    finding: int  # The open one, or else the latest.
    state: str
    follows: bool  # It is in the cascade of the nearest stripe above that does not follow.
    bars: list[Bar]


class Timeline(NamedTuple):
    runs: list[RunView]  # Oldest first.
    stripes: list[Stripe]
    omitted: int
    older: int | None  # Pass it as `before` to get the runs that came earlier.


def timeline(
    watcher: Watcher,
    workspace: str,
    about: Sequence[FindingView],
    before: int | None = None,
    *,
    others: bool = True,
) -> Timeline:
    """Stripes for the findings in `about`, in their order, then for the other resources that changed."""
    with watcher.database.reading() as session:
        workspace_id = find_workspace(session, workspace).id
        found = runs.page(session, workspace_id, before, MAX_RUNS + 1)
        window = found[:MAX_RUNS][::-1]
        if not window:
            return Timeline([], [], 0, None)
        first, last = window[0].row.seq, window[-1].row.seq
        stretches = runs.inconclusive(session, workspace_id, first)
        spans: dict[Key, list[Span]] = {}
        for span in findings.spans(session, workspace_id, first, last):
            spans.setdefault(Key(span.address, span.deposed), []).append(span)

    states = {finding.id: phrases.state(finding) for finding in about if not finding.resolved_at}
    heads = _heads(about)
    if others:
        for key in sorted(spans, key=lambda key: -spans[key][-1].row.first_seq):
            heads.setdefault(key, (spans[key][-1].row.finding_id, False))
    heads = {key: head for key, head in heads.items() if key in spans}
    # One wide cascade must not crowd out the next root.
    kept = set(sorted(heads, key=lambda key: (heads[key][0] not in states, heads[key][1]))[:MAX_STRIPES])
    stripes = [
        Stripe(
            phrases.resource(*key),
            finding,
            states.get(finding, RESOLVED),
            follows,
            list(_bars(pieces(spans[key], stretches, first, last), states)),
        )
        for key, (finding, follows) in heads.items()
        if key in kept
    ]
    older = window[0].row.id if len(found) > MAX_RUNS else None
    return Timeline([run_view(run) for run in window], stripes, len(heads) - len(stripes), older)


def _heads(about: Sequence[FindingView]) -> dict[Key, tuple[int, bool]]:
    """Each resource's finding and whether it follows another, with cascades after their root."""
    return {
        Key(finding.address, finding.deposed): (finding.id, finding is not root)
        for root, cascade in families(about)
        for finding in (root, *cascade)
    }


def _bars(laid: Sequence[Piece], states: Mapping[int, str]) -> Iterator[Bar]:
    origin, last_known = laid[0].first_seq, None
    for piece in laid:
        start, length = piece.first_seq - origin, piece.last_seq - piece.first_seq + 1
        if piece.action == UNKNOWN:
            yield Bar(start, length, UNKNOWN, "failed" if piece.failed else "partial", None, last_known)
            continue
        span = piece.span.row if piece.span else None
        last_known = states.get(span.finding_id, RESOLVED) if span else None
        applied = span.applied_seq - origin if span and span.applied_seq else None
        inside = applied is not None and start <= applied < start + length
        yield Bar(start, length, piece.action, last_known, applied if inside else None, None)
