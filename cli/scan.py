"""`tfwatch scan`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import status, terminal
from tfwatch.cli.context import DEFAULT_CONFIG, Context
from tfwatch.cli.options import (
    AfterApply,
    AppliedCommit,
    FailOnOption,
    Json,
    OlderThan,
    parse_gate,
)
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import RunView


@dataclass
class ScanProgress:
    """A line on stderr for each workspace, which reads as well in a log as on a terminal."""

    verbose: bool = False
    total: int = 0
    done: int = 0
    incomplete: bool = False

    def began(self, total: int, warnings: Sequence[str], problems: Sequence[str]) -> None:
        self.total, self.incomplete = total, bool(problems)
        for warning in warnings:
            terminal.note(f"Warning: {warning}")
        for problem in problems:
            terminal.note(f"Error: {problem}")
        terminal.note(f"Planning {phrases.count(total, 'workspace')}.")

    def finished(self, run: "RunView", detail: str) -> None:
        self.done += 1
        outcome = phrases.tally(run.counts) or run.state
        terminal.note(f"[{self.done}/{self.total}] {run.workspace}: {outcome} ({run.seconds or 0:.1f}s)")
        if run.error:
            terminal.note(f"  {run.error}\n  {run.advice}")
        if detail and self.verbose:
            terminal.note(detail)

    def idle(self, workspace: str) -> None:
        self.done += 1
        terminal.note(f"[{self.done}/{self.total}] {workspace}: no plan on HCP Terraform yet")


def scan(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME or DIR]...", help="Default: all that are configured, or this directory."
        ),
    ] = None,
    after_apply: AfterApply = False,
    commit: AppliedCommit = None,
    fail_on: FailOnOption = None,
    older_than: OlderThan = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print errors in full. They may quote secrets.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Plan now, and record the result. A directory needs no config."""
    gate = parse_gate(fail_on, older_than)
    here = Context.of(context)
    applied = here.applied(after_apply, commit)
    if not (here.server or here.config_file):
        names = names or ["."]
        here = _with_their_config(here, names)
    progress = ScanProgress(verbose)
    service = here.admin_service if verbose else here.service
    answer = service.scan(names or [], after_apply, progress, applied)
    status.report(answer, as_json=as_json)
    if progress.incomplete:
        raise typer.Exit(1)
    status.conclude(answer, gate)


def _with_their_config(here: Context, targets: Sequence[str]) -> Context:
    from tfwatch.watch.workspaces.other_configs import config_of

    if file := config_of(here.watcher, targets):
        terminal.note(f"Using {os.path.relpath(file)}.")
        return replace(here, config_option=file)
    _point_out_config_above()
    return here


def _point_out_config_above() -> None:
    files = (folder / DEFAULT_CONFIG for folder in Path.cwd().parents)
    if found := next(filter(os.path.isfile, files), None):
        terminal.note(
            f"Warning: planning with no config. For the one above, pass --config {os.path.relpath(found)}"
        )
