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

    @property
    def opens(self) -> int | None:
        """The finding that was first seen in its first run."""
        return (
            self.span.row.finding_id if self.span and self.span.finding_first_seq == self.first_seq else None
        )


def pieces(spans: Sequence[Span], stretches: Sequence[Stretch], first_seq: int, last_seq: int) -> list[Piece]:
    """Oldest first, as are `spans` and `stretches`."""
    span_ranges = [(span.row.first_seq, span.row.last_seq or last_seq) for span in spans]
    stretch_ranges = [(stretch.first_seq, stretch.last_seq) for stretch in stretches]
    edges = {edge for first, last in span_ranges + stretch_ranges for edge in (first, last + 1)}
    cuts = sorted({first_seq, last_seq + 1} | {edge for edge in edges if first_seq < edge <= last_seq})

    laid: list[Piece] = []
    for start, after in pairwise(cuts):
        in_span, in_stretch = _holding(span_ranges, start), _holding(stretch_ranges, start)
        if in_stretch is not None and stretches[in_stretch].failed:
            piece = Piece(start, after - 1, UNKNOWN, failed=True)
        elif in_span is not None:
            piece = Piece(start, after - 1, spans[in_span].row.action, spans[in_span])
        else:  # A partial plan that leaves a resource out says nothing about it.
            piece = Piece(start, after - 1, NOTHING if in_stretch is None else UNKNOWN)
        if laid and piece.span is not None and laid[-1].span is piece.span:
            piece = piece._replace(first_seq=laid.pop().first_seq)
        laid.append(piece)
    return laid


def _holding(ranges: Sequence[tuple[int, int]], seq: int) -> int | None:
    index = bisect_right(ranges, seq, key=lambda bounds: bounds[0]) - 1
    return index if index >= 0 and seq <= ranges[index][1] else None
