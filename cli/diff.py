"""`tfwatch diff`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.config.errors import UserError

if TYPE_CHECKING:
    from tfwatch.watch.diff.views import Diff


def diff(
    context: typer.Context,
    workspace: Annotated[str, typer.Argument(metavar="WORKSPACE", help="A name, or locally a directory.")],
    resource: Annotated[
        str | None, typer.Argument(metavar="[RESOURCE]", help="An address, a glob, or a part of addresses.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print an error in full. It may quote secrets.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Plan afresh and print the values, with secrets masked. Stores nothing."""
    from tfwatch.cli.diff_text import print_diff
    from tfwatch.engine.failures import RunFailed
    from tfwatch.watch.errors import TaskFailedError

    try:
        answer = _plan(Context.of(context), workspace, resource)
    except (RunFailed, TaskFailedError) as error:
        if verbose and error.detail:
            terminal.note(error.detail)
        raise
    if as_json:
        terminal.print_json(answer)
    else:
        print_diff(answer)


def _plan(here: Context, workspace: str, resource: str | None) -> "Diff":
    from pydantic import ValidationError

    from tfwatch.watch.diff.views import Diff
    from tfwatch.watch.requests import DiffRequest

    try:
        request = DiffRequest(workspace=workspace, resource=resource)
    except ValidationError:
        raise UserError("An argument is empty, or is not Unicode text. Check what you typed.") from None
    terminal.note(f"Planning {workspace}.")
    if here.server:
        from tfwatch.watch.remote.tasks import run_task

        # Pydantic's own parser gives up on values that are nested as deeply as a plan's may be.
        return Diff.model_validate(json.loads(run_task(here.admin_connection, "diff", request)))
    from tfwatch.watch.diff.diff import diff_here

    return diff_here(here.watcher, request)
