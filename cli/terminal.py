"""Write to a terminal or a pipe. Users' text stays text: it carries no markup and no control codes."""

import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import typer

from tfwatch.config.text import printable

if TYPE_CHECKING:
    from tfwatch.watch.views import View

GAP = "  "
COLOURS = {
    "failed": "red",
    "phantom": "magenta",
    "hazard": "red",
    "suspected": "yellow",
    "drift": "cyan",
    "pending": "blue",
    "clean": "green",
}


class Tinted(NamedTuple):
    """A word in the colour of a verdict or a result."""

    text: str
    kind: str


Cell = str | Tinted


def width() -> int:
    """A pipe has no width, so that each row stays on one line for grep."""
    return (
        shutil.get_terminal_size().columns if sys.stdout.isatty() or "COLUMNS" in os.environ else sys.maxsize
    )


def say(text: str = "", *, indent: int = 0, kind: str = "") -> None:
    """A sentence on stdout, wrapped between words."""
    for line in _wrap(printable(text), indent, indent + len(GAP)) or [""]:
        typer.echo(_tint(line, kind))


def verbatim(line: str, *, kind: str = "") -> None:
    """A line on stdout whose spaces matter, so it is not wrapped."""
    typer.echo(_tint(printable(line), kind))


def note(text: str) -> None:
    """Progress, warnings and errors go to stderr."""
    typer.echo("\n".join(map(printable, text.split("\n"))), err=True)


def print_json(view: "View") -> None:
    typer.echo(view.model_dump_json(indent=2, ensure_ascii=True))


def table(header: Sequence[str], rows: Sequence[Sequence[Cell]], indent: int = 0) -> None:
    """Aligned columns. Nothing is ever cut: what does not fit moves to a line of its own below the row."""
    from rich.cells import cell_len

    columns = list(zip(*([header] if header else []), *rows, strict=True))
    # Most columns repeat a few cells, so each is measured and padded once.
    lengths = [{cell: cell_len(_tinted(cell).text) for cell in set(column)} for column in columns]
    sizes = [max(each.values()) for each in lengths]
    below = sorted(_columns_to_move(sizes, width() - indent))
    padded = {
        column: {
            cell: _tint(*_tinted(cell)) + " " * (size - length) for cell, length in lengths[column].items()
        }
        for column, size in enumerate(sizes)
        if column not in below
    }
    lines, deeper = [], indent + len(GAP)
    for number, row in enumerate(zip(*columns, strict=True)):
        lines.append(
            (" " * indent + GAP.join([cells[row[column]] for column, cells in padded.items()])).rstrip()
        )
        for column in below if number or not header else ():
            lines += _wrap(_tinted(row[column]).text, deeper, deeper)
    typer.echo("\n".join(lines))


def _columns_to_move(sizes: Sequence[int], room: int) -> set[int]:
    """The last column, which is prose, and then the widest."""
    last = len(sizes) - 1
    moved: set[int] = set()
    for column in (last, *sorted(range(1, last), key=sizes.__getitem__, reverse=True)):
        if sum(size + len(GAP) for kept, size in enumerate(sizes) if kept not in moved) - len(GAP) > room:
            moved.add(column)
    return moved


def _tinted(cell: Cell) -> Tinted:
    text, kind = cell if isinstance(cell, Tinted) else (cell, "")
    return Tinted(printable(text), kind)


def _tint(text: str, kind: str) -> str:
    """`typer.echo` drops the colour again when it writes to a pipe."""
    return typer.style(text, fg=COLOURS[kind]) if kind in COLOURS and not os.environ.get("NO_COLOR") else text


def _wrap(text: str, first: int, later: int) -> list[str]:
    return textwrap.wrap(
        text,
        width(),
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_long_words=False,
        break_on_hyphens=False,
    )
