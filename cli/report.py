"""`tfwatch report`."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json, WithLabels, parse_label_filter, parse_since, usage_checked


class ReportFormat(StrEnum):
    TERMINAL = "terminal"
    MARKDOWN = "markdown"
    JSON = "json"


def report(
    context: typer.Context,
    since: Annotated[
        datetime | None,
        typer.Option(
            parser=usage_checked(parse_since), metavar="WHEN", help="As in 30d, or 2026-12-01. Default: 7d."
        ),
    ] = None,
    label: WithLabels = None,
    style: Annotated[ReportFormat, typer.Option("--format", case_sensitive=False)] = ReportFormat.TERMINAL,
    as_json: Json = False,
) -> None:
    """Show what opened, closed and still waits, beside the period before."""
    from tfwatch.cli import report_formats

    labels = parse_label_filter(label)
    answer = Context.of(context).for_queries().service.report(since, labels)
    if as_json or style is ReportFormat.JSON:
        terminal.print_json(answer)
    elif style is ReportFormat.MARKDOWN:
        typer.echo(report_formats.markdown(answer.report))
    else:
        report_formats.show(answer.report)
