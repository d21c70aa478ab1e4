"""`tfwatch demo`."""

import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import explain, history, status, terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.cli.serve import ListenOption
from tfwatch.config.errors import Stopped, UserError
from tfwatch.daemon.listen import DEFAULT_LISTEN, Listen

PHANTOM = "deploy"


def demo(
    context: typer.Context,
    serve: Annotated[bool, typer.Option(help="Keep planning the samples, and serve the pages.")] = True,
    listen: ListenOption = DEFAULT_LISTEN,
    engine: Annotated[str | None, typer.Option(help="terraform, tofu or a path. Default: either.")] = None,
    as_json: Json = False,
) -> None:
    """Plan sample workspaces for real, and show the result."""
    from tfwatch.config.home import AT_ONCE, Home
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
        if as_json:
            terminal.print_json(service.status())
        else:
            terminal.say()
            terminal.say("$ tfwatch status")
            status.report(service.status())
            terminal.say()
            terminal.say(f"$ tfwatch history {PHANTOM}")
            history.show(service.history(PHANTOM, None, None))
            terminal.say()
            terminal.say(f"$ tfwatch explain {PHANTOM}")
            explain.show(service.explain(PHANTOM, None))
        where = shlex.join(["--home", str(home.root), "--config", str(home.root / "tfwatch.yaml")])
        terminal.note(f"\nTry: tfwatch {where} explain machine")
        if listener:
            from tfwatch.daemon.serve import serve_until_signalled

            terminal.note(
                f"Open http://{Listen(*listener.getsockname()[:2])}/ in a browser. Ctrl-C stops the demo."
            )
            serve_until_signalled(watcher, listener)
