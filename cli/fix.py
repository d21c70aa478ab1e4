"""`tfwatch fix`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Resource, usage_checked
from tfwatch.config.errors import UserError

if TYPE_CHECKING:
    from tfwatch.watch.fix.fixer import Fixer, FixRequest
    from tfwatch.watch.fix.result import CheckedPatch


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
    pr: Annotated[
        bool, typer.Option("--pr", help="Push the patch to a branch, and open or update its pull request.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print errors in full. They may quote secrets.")
    ] = False,
) -> None:
    """Say how to end a phantom, and print a patch that a trial plan has checked."""
    from tfwatch.engine.failures import RunFailed
    from tfwatch.watch.errors import TaskFailedError
    from tfwatch.watch.fix.fixer import FixRequest
    from tfwatch.watch.requests import check_text

    here = Context.of(context)
    usage_checked(check_text)(resource + (workspace or ""))
    fixer = _fixer(
        here, FixRequest(resource=resource, workspace=workspace, ignore=ignore, to_push=pr), source
    )
    try:
        if pr:
            terminal.say(_propose(here, fixer))
        else:
            _print(fixer.patch(terminal.note))
    except (RunFailed, TaskFailedError) as failed:
        if verbose and failed.detail:
            terminal.note(failed.detail)
        # A plan can fail in the copy alone, and then `scan` would have nothing to show.
        raise UserError(str(failed).replace("scan --verbose", "fix --verbose")) from None


def _fixer(here: Context, request: "FixRequest", source: Path | None) -> "Fixer":
    from tfwatch.watch.fix.fixer import LocalFixer

    if not here.server:
        return LocalFixer(here.watcher, request, source)
    if source:
        raise UserError(
            "A daemon takes no path from a caller. Drop --source, or drop --server and unset TFWATCH_SERVER."
        )
    from tfwatch.watch.remote.fixer import RemoteFixer

    return RemoteFixer(here.admin_connection, request)


def _print(patch: "CheckedPatch") -> None:
    from tfwatch.plans.history import short_commit

    report = patch.report
    clone = (
        f"a clone that is on {short_commit(report.commit)}" if report.commit else "the root module's folder"
    )
    is_outside = any(path.startswith("../") for path in report.files)
    terminal.note(f"Apply it with `git apply{' --unsafe-paths' * is_outside}` in {patch.root or clone}.")
    typer.echo(patch.diff, nl=False)


def _propose(here: Context, fixer: "Fixer") -> str:
    from tfwatch.watch.fix.pull_request.proposal import proposal

    config = replace(here, needs=("forges",)).config
    config.require([("forges",)])
    with proposal(fixer.destination(), config.settings.forges, here.home) as proposed:
        proposed.check()
        return proposed.submit(fixer.patch(terminal.note), terminal.note)
