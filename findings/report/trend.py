"""How many findings were open at each of a series of moments."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from tfwatch.findings.report.model import OpenAt
from tfwatch.findings.report.periods import to_the_second
from tfwatch.findings.report.turnover import Lifetime

STEPS = 28  # Four a day, over a week.


def trend(lives: Iterable[Lifetime], since: datetime, until: datetime) -> list[OpenAt]:
    """From `since` to `until` in equal steps. A finding has its latest verdict throughout."""
    moments = sorted({since + (until - since) * step / STEPS for step in range(STEPS)} | {until})
    counts: list[Counter[str]] = [Counter() for _ in moments]
    for life in lives:
        first = min(bisect_left(moments, life.opened), len(moments) - 1)  # Its run may be dated ahead.
        end = bisect_left(moments, life.ended) if life.ended else None
        for count in counts[first:end]:
            count[life.last.diagnosis.verdict or "hazard"] += 1
    return [OpenAt(to_the_second(at), dict(count)) for at, count in zip(moments, counts, strict=True)]
