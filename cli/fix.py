"""`tfwatch fix`."""

from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Resource
from tfwatch.config.errors import UserError


def fix(
    context: typer.Context,
    resource: Resource,
    workspace: InWorkspace = None,
    source: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The root module. Default: where the workspace is planned."),
    ] = None,
    ignore: Annotated[
        bool, typer.Option("--ignore", help="Offer ignore_changes even where there is a cure.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print errors in full. They may quote secrets.")
    ] = False,
) -> None:
    """Say how to end a phantom, and print a patch that a trial plan has checked."""
    from tfwatch.engine.failures import RunFailed
    from tfwatch.watch.fix import fix as fixing

    try:
        diff = fixing.fix(
            Context.of(context).watcher, resource, workspace, source, terminal.note, ignore=ignore
        ).diff
    except RunFailed as failed:
        if verbose and failed.detail:
            terminal.note(failed.detail)
        # A plan can fail in the copy alone, and then `scan` would have nothing to show.
        raise UserError(str(failed).replace("scan --verbose", "fix --verbose")) from None
    typer.echo(diff, nl=False)
