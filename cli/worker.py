"""`tfwatch worker`."""

from typing import Annotated

import typer

from tfwatch.cli.context import Context
from tfwatch.cli.options import parse_labels, usage_checked
from tfwatch.config.errors import UserError
from tfwatch.daemon.listen import Listen


def worker(
    context: typer.Context,
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="Plan only workspaces with this label. Repeat to want several."
        ),
    ] = None,
    listen: Annotated[
        Listen | None,
        typer.Option(
            parser=usage_checked(Listen.parse), metavar="HOST:PORT", help="Serve /healthz and /readyz here."
        ),
    ] = None,
) -> None:
    """Run the plans that `serve` queues in PostgreSQL."""
    labels = parse_labels(label)
    if len(labels) < len(set(label or ())):
        raise typer.BadParameter("no workspace has two values for one label; start a worker for each")
    here = Context.of(context)
    if not here.config.settings.workers:
        raise UserError(
            "A worker takes its jobs from a queue in PostgreSQL. In the config that `serve` uses too, "
            "set `database` to a postgresql:// URL and `workers: true`."
        )
    watcher = here.watcher  # Says so if the `postgres` extra is missing.
    from tfwatch.daemon.workers.worker import work_until_signalled

    work_until_signalled(watcher, labels, listen.bind() if listen else None)
