"""`tfwatch silence add`, `list` and `remove`."""

import getpass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import RESOURCE_HELP, InWorkspace, Json, parse_seconds, usage_checked
from tfwatch.config.errors import UserError
from tfwatch.config.lists import abridged
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

    from tfwatch.watch.views import Silences

HEADER = ("ID", "WORKSPACE", "RESOURCE", "MUTES", "UNTIL", "BY", "REASON")
MAX_WARNINGS = 10

app = typer.Typer(help="Mute a finding and its cascade until a date.", no_args_is_help=True)


@app.command()
def add(
    context: typer.Context,
    seconds: Annotated[
        int, typer.Option("--for", parser=usage_checked(parse_seconds), metavar="DURATION", help="As in 7d.")
    ],
    resource: Annotated[str | None, typer.Argument(metavar="[RESOURCE]", help=RESOURCE_HELP)] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A group, with what joins it later. Never new drift or a delete."),
    ] = None,
    reason: Annotated[str, typer.Option(help="Why, for whoever finds it later.")] = "",
    workspace: InWorkspace = None,
    attribute: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Mute it only while nothing else is blamed.")
    ] = None,
    author: Annotated[str | None, typer.Option(help="Default: your login name.")] = None,
    as_json: Json = False,
) -> None:
    """Mute the open findings that match. A new action or attribute, or a real change on a phantom, is not."""
    from pydantic import ValidationError

    from tfwatch.watch.requests import SilenceRequest

    try:
        request = SilenceRequest(
            resource=resource,
            group=group,
            workspace=workspace,
            attribute=attribute,
            seconds=seconds,
            reason=reason,
            author=author or _login_name(),
        )
    except ValidationError as error:
        raise typer.BadParameter("; ".join(map(_problem, error.errors()))) from None
    _show(Context.of(context).service.add_silence(request), as_json)


@app.command("list")
def list_(context: typer.Context, workspace: InWorkspace = None, as_json: Json = False) -> None:
    """List the silences in force. Times are in UTC."""
    _show(Context.of(context).for_queries().service.silences(workspace), as_json)


@app.command()
def remove(
    context: typer.Context, ids: Annotated[list[int], typer.Argument(metavar="ID...")], as_json: Json = False
) -> None:
    """End silences now."""
    from tfwatch.watch.views import Silences

    service, removed, problems = Context.of(context).service, [], []
    for silence_id in dict.fromkeys(ids):
        try:
            removed += service.remove_silence(silence_id).silences
        except UserError as error:
            problems.append(str(error))
    if not as_json:
        for each in removed:
            terminal.say(f"Removed silence {each.id} on {phrases.silenced_subject(each)}.")
    elif removed:
        terminal.print_json(Silences(silences=removed))
    if problems:
        raise UserError("\n".join(dict.fromkeys(problems)))


def _problem(error: "ErrorDetails") -> str:
    return ": ".join([*map(str, error["loc"][:1]), error["msg"].removeprefix("Value error, ")])


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"


def _show(answer: "Silences", as_json: bool) -> None:
    now = datetime.now(UTC)
    rows = [
        (
            str(each.id),
            each.workspace,
            phrases.silenced_subject(each),
            phrases.muted_change(each),
            phrases.minute(each.expires, now),
            each.author,
            each.reason,
        )
        for each in answer.silences
    ]
    if as_json:
        terminal.print_json(answer)
    elif rows:
        terminal.table(HEADER, rows)
    else:
        terminal.say("No silence is in force.")
    for warning in abridged(answer.warnings, MAX_WARNINGS):
        terminal.note(warning)
