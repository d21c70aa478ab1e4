"""`tfwatch ingest`."""

import gc
from dataclasses import replace
from datetime import datetime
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
    parse_labels,
    parse_name,
    parse_time,
    usage_checked,
)

if TYPE_CHECKING:
    from tfwatch.config.loader import Config
    from tfwatch.config.workspaces import Workspace


COLLECT_AFTER_OBJECTS = 2_000_000


def ingest(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Plan JSON, - for standard input, or a saved plan file.")],
    workspace: Annotated[
        str,
        typer.Option(
            "--workspace", "-w", parser=usage_checked(parse_name), metavar="NAME", help="Created if need be."
        ),
    ],
    source: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The root module that was planned.")
    ] = None,
    serial: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, metavar="N", help="The state's serial.")
    ] = None,
    at: Annotated[
        datetime | None,
        typer.Option(
            parser=usage_checked(parse_time), metavar="TIME", help="Default: the plan's timestamp, else now."
        ),
    ] = None,
    after_apply: AfterApply = False,
    commit: AppliedCommit = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="A targeted, refresh-only or destroy plan: it resolves nothing.")
    ] = False,
    label: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Label the workspace, to route its alerts.")
    ] = None,
    fail_on: FailOnOption = None,
    older_than: OlderThan = None,
    as_json: Json = False,
) -> None:
    """Record a plan that was made elsewhere."""
    from tfwatch.watch.requests import Submission
    from tfwatch.watch.runs.plan_files import history_reader, read_supplied, source_of

    # A large plan makes a million objects and little garbage. Going over them takes a tenth of the time.
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    gate, labels = parse_gate(fail_on, older_than), parse_labels(label)
    here = Context.of(context)
    applied = here.applied(after_apply, commit)
    root = source_of(file, source)
    config, configured = _settings(here, file, root, workspace)
    capture, plan_json = read_supplied(file, source, config, here.home, configured)
    submission = Submission(
        workspace=workspace,
        capture=capture if serial is None else replace(capture, serial=serial),
        json=plan_json,
        at=at,
        after_apply=after_apply,
        applied=applied,
        partial=partial or not capture.plan.complete,  # A saved plan shows it where its JSON may not.
        labels=labels,
        read_history=history_reader(capture, root, config, here.home, workspace) if root else None,
    )
    answer = here.service.ingest(submission)
    del submission, capture, plan_json  # A large plan makes room for its report.
    if answer.repeated:
        terminal.note(
            f"This plan is run {answer.run.id} already, so nothing has changed. --at dates it anew."
        )
    else:
        terminal.note(f"Recorded as run {answer.run.id} of {workspace}: {answer.run.result}.")
    status.report(answer, as_json=as_json)
    status.conclude(answer, gate)


def _settings(here: Context, file: Path, root: Path | None, name: str) -> "tuple[Config, Workspace | None]":
    """Only a saved plan takes an engine to read, which must not see the credentials of others."""
    from tfwatch.config.loader import Config
    from tfwatch.config.roles import require_to_plan
    from tfwatch.plans.saved import is_saved_plan

    # With --server the config is the daemon's, and need not load on this machine.
    config = Config() if here.server else here.config
    if not (root and is_saved_plan(file)):
        return config, None
    if configured := config.settings.workspace(name):
        require_to_plan(config, [configured])
        return config, configured
    from tfwatch.watch.workspaces.credentials import credentials_of_others

    hidden = credentials_of_others(here.config_option or DEFAULT_CONFIG, name, root, here.home)
    return replace(config, credentials=hidden), None
