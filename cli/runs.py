"""`tfwatch runs` and `tfwatch runs show`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Json
from tfwatch.cli.terminal import Cell, Tinted
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import RunView

HEADER = ("ID", "WHEN", "WORKSPACE", "RESULT", "TOOK", "COMMIT", "WHAT")

app = typer.Typer()


@app.callback(invoke_without_command=True)
def runs(
    context: typer.Context,
    workspace: InWorkspace = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to list.")] = 20,
    before: Annotated[int | None, typer.Option(metavar="ID", help="Only runs older than this one.")] = None,
    as_json: Json = False,
) -> None:
    """List runs, newest first. Times are in UTC."""
    if context.invoked_subcommand:
        return
    answer = Context.of(context).for_queries().service.runs(workspace, limit, before)
    if as_json:
        terminal.print_json(answer)
    elif answer.runs:
        if any(run.url for run in answer.runs):
            terminal.table((*HEADER, "LINK"), [[*_row(run), run.url or "-"] for run in answer.runs])
        else:
            terminal.table(HEADER, [_row(run) for run in answer.runs])
        if answer.next:
            terminal.note(f"There are older runs: add --before {answer.next}.")
    else:
        terminal.say("No runs.")


@app.command()
def show(
    context: typer.Context, run_id: Annotated[int, typer.Argument(metavar="ID")], as_json: Json = False
) -> None:
    """Show one run's changes, or its error."""
    answer = Context.of(context).for_queries().service.run(run_id)
    if as_json:
        terminal.print_json(answer)
        return
    run = answer.run
    marks = [
        mark
        for mark, holds in (("partial", run.partial and not run.skipped), ("after an apply", run.after_apply))
        if holds
    ]
    terminal.say(
        f"Run {run.id} of {run.workspace}, {run.at:%Y-%m-%d %H:%M:%S} UTC: {', '.join([run.state, *marks])}"
    )
    facts = {
        "Commit": f"{phrases.short_commit(run.commit)} {run.subject or ''}".strip(),
        "Link": run.url,
        "Engine": run.engine_version,
        "Providers": ", ".join(
            f"{name.rpartition('/')[2]} {version}" for name, version in run.providers.items()
        ),
        "Plan": phrases.tally(run.counts),
        "Why" if run.skipped else f"Error ({run.error_kind})": run.error,
        "Next": run.advice,
        "Warning": " ".join(run.warnings),
    }
    for name, value in facts.items():
        if value:
            terminal.say(f"{name}: {value}")
    if answer.changes:
        rows = [
            (c.action, phrases.resource(c.address, c.deposed), ", ".join(c.attributes))
            for c in answer.changes
        ]
        terminal.table(("PLANNED", "RESOURCE", "ATTRIBUTES"), rows)


def _row(run: "RunView") -> list[Cell]:
    return [
        str(run.id),
        phrases.minute(run.at, datetime.now(UTC)),
        run.workspace,
        Tinted(run.state, run.state),
        "-" if run.seconds is None else f"{run.seconds:.1f}s",
        phrases.short_commit(run.commit) or "-",
        run.error or phrases.tally(run.counts),
    ]
