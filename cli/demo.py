"""`tfwatch demo`."""

import logging
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import explain, status, terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.cli.serve import ListenOption
from tfwatch.config.errors import Stopped, UserError
from tfwatch.daemon.listen import DEFAULT_LISTEN, Listen

PHANTOM = "deploy"
WORTH_TRYING = ("explain aws_security_group.web", "history machine", "diff db", "fix machine", "report")


def demo(
    context: typer.Context,
    serve: Annotated[bool, typer.Option(help="Keep planning the samples, and serve the pages.")] = True,
    listen: ListenOption = DEFAULT_LISTEN,
    engine: Annotated[str | None, typer.Option(help="terraform, tofu or a path. Default: either.")] = None,
    as_json: Json = False,
) -> None:
    """Plan sample workspaces for real, and show the result."""
    from tfwatch.config.home import AT_ONCE, Home
    from tfwatch.watch.demo.launcher import write_launcher
    from tfwatch.watch.demo.story import play
    from tfwatch.watch.local import LocalService

    outer = Context.of(context).home
    home = Home(outer.root / "demo-home")
    with ExitStack() as held:
        try:
            held.enter_context(outer.lock("demo", AT_ONCE))
        except Stopped:
            raise UserError("A demo is already running. Stop it, or give this one another --home.") from None
        listener = held.enter_context(listen.bind()) if serve else None
        watcher = play(
            home, str(Path(engine).absolute()) if engine and "/" in engine else engine, terminal.note
        )
        service = LocalService(watcher)
        tfwatch = shlex.quote(str(write_launcher(home, Path(sys.argv[0]).absolute())))
        if as_json:
            terminal.print_json(service.status())
        else:
            _prompt(f"{tfwatch} status")
            status.report(service.status())
            _prompt(f"{tfwatch} explain {PHANTOM}")
            explain.show(service.explain(PHANTOM, None))
        _suggest(tfwatch)
        if listener:
            from tfwatch.daemon.serve import serve_until_signalled

            terminal.note(
                f"Open http://{Listen(*listener.getsockname()[:2])}/ in a browser. Ctrl-C stops the demo."
            )
            logging.disable(logging.INFO)  # A line for each run would scroll the result away.
            serve_until_signalled(watcher, listener)


def _prompt(command: str) -> None:
    terminal.say()
    terminal.verbatim(f"$ {command}")


def _suggest(tfwatch: str) -> None:
    terminal.note("\nMore to try, from any folder:")
    for arguments in WORTH_TRYING:
        terminal.note(f"  {tfwatch} {arguments}")
    terminal.note(f"To paste commands from the pages too: alias tfwatch={shlex.quote(tfwatch)}")
