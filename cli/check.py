"""`tfwatch check`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import FINDINGS_MATCHED, Json, parse_fail_on
from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line

if TYPE_CHECKING:
    from tfwatch.watch.views import Status


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


def check(
    context: typer.Context,
    target: Annotated[
        Path, typer.Argument(metavar="[DIR or FILE]", help="A root module, a saved plan, or plan JSON.")
    ] = Path(),
    source: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The root module of a plan file.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Fail only on what this commit lacks.")
    ] = None,
    workspace: Annotated[
        str | None,
        typer.Option("--workspace", "-w", metavar="NAME", help="Use its settings and its history."),
    ] = None,
    var_file: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="For planning DIR, and relative to it.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="KINDS", help="Also exit 3 on these, as in suspected,hazard.")
    ] = None,
    style: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TERMINAL,
    as_json: Json = False,
) -> None:
    """Exit 3 if a plan has a proven phantom. Records nothing."""
    from tfwatch.cli import check_formats
    from tfwatch.watch.check.check import CheckRequest, check

    here = Context.of(context)
    request = CheckRequest(
        target=target,
        source=source,
        workspace=workspace,
        var_files=tuple(var_file or ()),
        base=base,
        fail_on=parse_fail_on(fail_on),
    )
    answer = check(request, here.config, here.home, partial(_recall, here))
    for warning in answer.warnings:
        terminal.note(f"Warning: {warning}")
    if as_json or style is Format.JSON:
        terminal.print_json(answer)
    elif style is Format.TERMINAL:
        check_formats.show(answer)
    else:
        typer.echo(
            check_formats.markdown(answer) if style is Format.MARKDOWN else check_formats.github(answer)
        )
    if any(finding.fails for finding in answer.findings):
        raise typer.Exit(FINDINGS_MATCHED)
    if untraced := [finding.address for finding in answer.findings if finding.untraced]:
        raise UserError(
            f"The tracing budget ran out for {in_a_line(untraced, 3)}, so a phantom may have been missed. "
            "Simplify the expressions that lead there, or review them by hand."
        )


def _recall(here: Context, name: str | None, directory: Path | None) -> "Status | None":
    """What the history says, if there is one at hand. No database is made for the asking."""
    if not (here.server or here.config.settings.database or here.home.database.exists()):
        return None
    from tfwatch.watch.errors import NotFoundError

    if name is None and directory and not here.server:
        from tfwatch.watch.workspaces.select import scanned_as

        name = scanned_as(here.watcher, directory)
    try:
        return here.service.status([name]) if name else None
    except NotFoundError:
        return None
