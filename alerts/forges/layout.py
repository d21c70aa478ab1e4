"""Titles and Markdown that fit on any forge."""

from collections.abc import Iterable, Iterator, Sequence

from tfwatch.alerts.forges.interface import MAX_TITLE_LENGTH
from tfwatch.alerts.markdown import defused


def as_title(text: str) -> str:
    line = defused(text)
    return line if len(line) <= MAX_TITLE_LENGTH else f"{line[: MAX_TITLE_LENGTH - 1]}…"


def section(heading: str, points: Sequence[str]) -> Iterator[str]:
    if points:
        yield from ("", f"### {heading}", "", *(f"- {point}" for point in points))


def fitted(lines: Iterable[str], room: int, cut_short: str) -> Iterator[str]:
    """Whole lines for as long as they fit, and then `cut_short`."""
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            yield from ("", cut_short)
            return
        yield line
