"""`tfwatch check`."""

import os
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import QUERY_SETTINGS, Context
from tfwatch.cli.options import FINDINGS_MATCHED, Json, parse_fail_on
from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line

if TYPE_CHECKING:
    from tfwatch.watch.check.checker import CheckRequest
    from tfwatch.watch.check.views import Checked, CheckedWorkspace
    from tfwatch.watch.views import Status


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


def check(
    context: typer.Context,
    target: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR or FILE]",
            help="A root module, a saved plan, or plan JSON. Default: this directory.",
        ),
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Check every workspace that the branch affects. Needs --base.")
    ] = False,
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
    backend_config: Annotated[
        list[str] | None, typer.Option(metavar="FILE or K=V", help="For planning DIR, as with `init`.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="KINDS", help="Also exit 3 on these, as in suspected,hazard.")
    ] = None,
    style: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TERMINAL,
    comment: Annotated[
        bool, typer.Option("--comment", help="Keep one comment on the pull request up to date.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print errors in full. They may quote secrets.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Exit 3 if a plan has a proven phantom. Records nothing."""
    from tfwatch.cli import check_formats
    from tfwatch.engine.failures import RunFailed
    from tfwatch.watch.check.checker import CheckRequest
    from tfwatch.watch.check.checkout import PLANNING_SETTINGS

    if changed and not base:
        raise typer.BadParameter("--changed needs --base, as in --base origin/main")
    if changed and (source or (target and target.is_file())):
        raise typer.BadParameter("--changed makes its own plans, so it takes a folder and no plan file")
    if backend_config and target and target.is_file():
        raise typer.BadParameter("--backend-config is for planning a folder, and this plan is already made")
    request = CheckRequest(
        target=target,
        source=source,
        workspace=workspace,
        var_files=tuple(var_file or ()),
        backend_config=tuple(backend_config or ()),
        base=base,
        fail_on=parse_fail_on(fail_on),
        is_for_comment=comment,
    )
    # A pull request's job has no need of the receivers' secrets.
    here = replace(
        Context.of(context), needs=PLANNING_SETTINGS if base else (*PLANNING_SETTINGS, *QUERY_SETTINGS)
    )
    marker = check_formats.marker_for(request, here.config_option, changed=changed)
    try:
        answer = _answer(here, request, changed=changed, verbose=verbose)
    except UserError as error:
        if verbose and isinstance(error, RunFailed):
            terminal.note(error.detail)
        if comment:  # Or the last run's "Passed" would stand.
            _comment(here, request, check_formats.markdown_of_error(marker), marker)
        raise
    _print(answer, Format.JSON if as_json else style)
    if comment:
        _comment(here, request, check_formats.markdown(answer, marker, with_values=False), marker)
    _conclude(answer)


def _answer(here: Context, request: "CheckRequest", *, changed: bool, verbose: bool) -> "Checked":
    from tfwatch.watch.check.changed import check_changed
    from tfwatch.watch.check.check import check

    if not (changed and request.base):
        return check(request, here.config, here.home, partial(_recall, here))
    numbers = count(1)

    def tell(total: int, workspace: "CheckedWorkspace", detail: str) -> None:
        terminal.note(f"[{next(numbers)}/{total}] {workspace.name}: {workspace.result}")
        if detail and verbose:
            terminal.note(detail)

    return check_changed(request, request.base, here.config, here.home, tell)


def _print(answer: "Checked", style: Format) -> None:
    from tfwatch.cli import check_formats

    for warning in answer.warnings:
        terminal.note(f"Warning: {warning}")
    if style is Format.JSON:
        terminal.print_json(answer)
    elif style is Format.TERMINAL:
        check_formats.show(answer)
    else:
        typer.echo(
            check_formats.markdown(answer) if style is Format.MARKDOWN else check_formats.github(answer)
        )


def _comment(here: Context, request: "CheckRequest", body: str, marker: str) -> None:
    """Whatever becomes of the comment, the exit code is the gate's."""
    from tfwatch.watch.check.check import leaving_no_home
    from tfwatch.watch.check.pull_request import post_comment

    try:
        forges = here.config.settings.forges if here.config.has_forges else ()
        with leaving_no_home(here.home) as home:
            where = post_comment(
                body, marker, request.source or request.target or Path(), forges, home, os.environ
            )
    except UserError as error:
        terminal.note(f"Warning: could not comment. {error}")
    else:
        terminal.note(f"The comment on {where} is up to date.")


def _conclude(answer: "Checked") -> None:
    from tfwatch.cli.check_wording import why_incomplete
    from tfwatch.watch.check.views import CheckedBranch

    if isinstance(answer, CheckedBranch) and (doubt := why_incomplete(answer)):
        raise UserError(f"{doubt.capitalize()}. --verbose prints a plan's whole error.")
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
