"""`tfwatch doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.config.errors import UserError
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.doctor.checks import Check

TINTS = {"ok": "clean", "warning": "suspected", "fault": "failed"}
INDENT = 21  # Where the details begin.


def doctor(
    context: typer.Context,
    notify: Annotated[bool, typer.Option("--notify", help="Send a test message to each receiver.")] = False,
    resend: Annotated[
        bool, typer.Option("--resend", help="Queue again the messages that a receiver refused.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the config, engines, database and receivers."""
    from tfwatch.watch.doctor.checks import Checkup
    from tfwatch.watch.doctor.examine import examine

    here = Context.of(context)
    if here.server:
        raise UserError("`doctor` checks this machine only. Drop --server, and unset TFWATCH_SERVER.")
    checks = []
    for check in examine(here.config_file, here.home, notify=notify, resend=resend):
        checks.append(check)
        if not as_json:
            _show(check)
    checkup = Checkup.of(checks)
    if as_json:
        terminal.print_json(checkup)
    else:
        faults = sum(check.status == "fault" for check in checks)
        terminal.say(f"{phrases.count(faults, 'fault')} to mend." if faults else "No faults.")
    if not checkup.ok:
        raise typer.Exit(1)


def _show(check: "Check") -> None:
    first, *rest = check.detail.split("\n")
    terminal.say(f"{check.status:<9}{check.name:<12}{first}", kind=TINTS[check.status])
    for line in [*rest, check.remedy] if check.remedy else rest:
        terminal.say(line, indent=INDENT)
