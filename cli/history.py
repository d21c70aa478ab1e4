"""`tfwatch history`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import InWorkspace, Json, Resource, parse_since, usage_checked
from tfwatch.watch import phrases

if TYPE_CHECKING:
    from tfwatch.watch.views import History, SpanView

HEADER = ("FROM", "TO", "RUNS", "PLANNED", "COMMIT", "NOTE")


def history(
    context: typer.Context,
    resource: Resource,
    workspace: InWorkspace = None,
    since: Annotated[
        datetime | None,
        typer.Option(parser=usage_checked(parse_since), metavar="WHEN", help="As in 7d, or 2026-12-01."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show one resource over time. Times are in UTC."""
    answer = Context.of(context).for_queries().service.history(resource, workspace, since)
    if as_json:
        terminal.print_json(answer)
    else:
        show(answer)


def show(answer: "History") -> None:
    now = datetime.now(UTC)
    resources: dict[str, list[SpanView]] = {}
    for span in answer.spans:
        title = f"{phrases.resource(span.address, span.deposed)} in {span.workspace}"
        resources.setdefault(title, []).append(span)
    if not resources:
        terminal.say("No runs in that time.")
    for number, (title, spans) in enumerate(sorted(resources.items())):
        if number:
            terminal.say()
        terminal.say(title)
        terminal.table(HEADER, [_row(span, now) for span in spans])


def _row(span: "SpanView", now: datetime) -> list[str]:
    return [
        phrases.minute(span.start, now),
        "now" if span.current else phrases.minute(span.to, now),
        str(span.runs),
        phrases.PLANNED.get(span.action, span.action),
        phrases.short_commit(span.commit) or "-",
        span.note or (f'"{span.subject}"' if span.subject else ""),
    ]
