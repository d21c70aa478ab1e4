"""Lay one resource's spans over its workspace's runs, so that every run falls in exactly one piece."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tfwatch.storage.findings import Span
from tfwatch.storage.runs import Stretch

NOTHING, UNKNOWN = "none", "unknown"


class Piece(NamedTuple):
    first_seq: int
    last_seq: int
    action: str
    span: Span | None = None
    failed: bool = False
    applied: tuple[int, ...] = ()  # Its runs that showed that the change had survived an apply.

    @property
    def opens(self) -> int | None:
        """The finding that was first seen in its first run."""
        return (
            self.span.row.finding_id if self.span and self.span.finding_first_seq == self.first_seq else None
        )


def pieces(spans: Sequence[Span], stretches: Sequence[Stretch], first_seq: int, last_seq: int) -> list[Piece]:
    """Oldest first, as are `spans` and `stretches`."""
    stints = _stints(spans, last_seq)
    span_ranges = [(stint.first_seq, stint.last_seq) for stint in stints]
    stretch_ranges = [(stretch.first_seq, stretch.last_seq) for stretch in stretches]
    edges = {edge for first, last in span_ranges + stretch_ranges for edge in (first, last + 1)}
    cuts = sorted({first_seq, last_seq + 1} | {edge for edge in edges if first_seq < edge <= last_seq})

    laid: list[Piece] = []
    for start, after in pairwise(cuts):
        in_span, in_stretch = _holding(span_ranges, start), _holding(stretch_ranges, start)
        if in_stretch is not None and stretches[in_stretch].failed:
            piece = Piece(start, after - 1, UNKNOWN, failed=True)
        elif in_span is not None:
            piece = stints[in_span]._replace(first_seq=start, last_seq=after - 1)
        else:  # A partial plan that leaves a resource out says nothing about it.
            piece = Piece(start, after - 1, NOTHING if in_stretch is None else UNKNOWN)
        if laid and piece.span is not None and laid[-1].span is piece.span:
            piece = piece._replace(first_seq=laid.pop().first_seq)
        laid.append(piece)
    return [
        piece._replace(
            applied=tuple(seq for seq in piece.applied if piece.first_seq <= seq <= piece.last_seq)
        )
        for piece in laid
    ]


def _stints(spans: Sequence[Span], last_seq: int) -> list[Piece]:
    """Spans that only an apply parts are one again, under the first of them."""
    stints: list[Piece] = []
    for span in spans:
        row = span.row
        applied = (row.applied_seq,) if row.applied_seq else ()
        stint = Piece(row.first_seq, row.last_seq or last_seq, row.action, span, applied=applied)
        if stints and _goes_on(stints[-1], span):
            earlier = stints.pop()
            stint = earlier._replace(last_seq=stint.last_seq, applied=earlier.applied + applied)
        stints.append(stint)
    return stints


def _goes_on(stint: Piece, span: Span) -> bool:
    if stint.span is None or stint.last_seq + 1 != span.row.first_seq:
        return False
    was, now = stint.span.row, span.row
    return (was.finding_id, was.action, was.attributes) == (now.finding_id, now.action, now.attributes)


def _holding(ranges: Sequence[tuple[int, int]], seq: int) -> int | None:
    index = bisect_right(ranges, seq, key=lambda bounds: bounds[0]) - 1
    return index if index >= 0 and seq <= ranges[index][1] else None
