"""`tfwatch rename`."""

from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.watch.phrases import count


def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    as_json: Json = False,
) -> None:
    """Move a workspace's history, silences and announced alerts to another name."""
    answer = Context.of(context).service.rename(old, new)
    if as_json:
        terminal.print_json(answer)
        return
    moved = f"{count(answer.runs, 'run')} and {count(answer.silences, 'silence')}"
    terminal.say(f"Renamed {answer.renamed} to {answer.to}, with {moved}.")
    for note in answer.notes:
        terminal.say(note)
