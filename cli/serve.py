"""`tfwatch serve`."""

from typing import Annotated

import typer

from tfwatch.cli.context import Context
from tfwatch.cli.options import usage_checked
from tfwatch.daemon.listen import DEFAULT_LISTEN, Listen

ListenOption = Annotated[
    Listen,
    typer.Option(
        envvar="TFWATCH_LISTEN",
        parser=usage_checked(Listen.parse),
        metavar="HOST:PORT",
        help="Where to serve metrics, the API and the pages.",
    ),
]


def serve(context: typer.Context, listen: ListenOption = DEFAULT_LISTEN) -> None:
    """Run the daemon: plan on a schedule, export metrics, send alerts."""
    from tfwatch.daemon.serve import serve_until_signalled

    serve_until_signalled(Context.of(context).watcher, listen.bind())
