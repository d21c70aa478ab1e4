"""`tfwatch retire`."""

from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.watch.phrases import count


def retire(context: typer.Context, workspace: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Stop reporting a workspace that no config lists."""
    answer = Context.of(context).service.retire(workspace)
    terminal.say(f"Retired {workspace}. Its history is kept, and its next run brings it back.")
    if answer.resources:
        held = count(answer.resources, "resource")
        terminal.say(f"Its state still held {held} at its last plan, which nothing watches now.")
