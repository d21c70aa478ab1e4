"""The entry point: global options, the list of commands, and errors as messages."""

import atexit
import gc
import io
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import (
    check,
    db,
    demo,
    diff,
    doctor,
    explain,
    fix,
    history,
    ingest,
    init,
    rename,
    report,
    reset,
    retire,
    runs,
    scan,
    serve,
    silence,
    status,
    terminal,
    worker,
)
from tfwatch.cli.context import Context
from tfwatch.config.errors import UserError

COLLECT_AFTER_OBJECTS = 100_000
GLOBAL_OPTIONS = ("--config", "--home", "--server")

# Plain help starts several times faster, and a traceback must not print local variables.
app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(demo.demo)
app.command()(init.init)
app.command()(doctor.doctor)
app.command()(serve.serve)
app.command()(worker.worker)
app.command()(scan.scan)
app.command()(ingest.ingest)
app.command()(status.status)
app.command()(report.report)
app.command()(history.history)
app.command()(explain.explain)
app.command()(diff.diff)
app.command()(fix.fix)
app.command()(check.check)
app.command()(reset.reset)
app.command()(retire.retire)
app.command()(rename.rename)
app.add_typer(runs.app, name="runs")
app.add_typer(silence.app, name="silence")
app.add_typer(db.app, name="db")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"tfwatch {version('tfwatch')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def tfwatch(
    context: typer.Context,
    config: Annotated[
        Path | None, typer.Option(envvar="TFWATCH_CONFIG", help="Default: ./tfwatch.yaml, if it is there.")
    ] = None,
    home: Annotated[
        Path | None,
        typer.Option(envvar="TFWATCH_HOME", help="Where data is kept. Default: your data directory."),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(envvar="TFWATCH_SERVER", metavar="URL", help="Ask this daemon, with $TFWATCH_TOKEN."),
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find Terraform resources that are replaced on every run, and say why."""
    context.obj = Context(config, home, server)


def globals_first(arguments: list[str]) -> list[str]:
    """People write `tfwatch serve --config FILE` as readily as the other way round."""
    first: list[str] = []
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            rest += [argument, *remaining]
        elif argument.partition("=")[0] not in GLOBAL_OPTIONS:
            rest.append(argument)
        elif "=" in argument:
            first.append(argument)
        elif (value := next(remaining, None)) is not None:
            first += [argument, value]
        else:
            return [argument]  # The parser says that it lacks a value.
    return first + rest


def main() -> None:
    # Imports and plans make many objects and little garbage, so the default collections are mostly waste.
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # An address need not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # As with Ctrl-C, so that plans are stopped and their files removed on the way out.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        app(args=globals_first(sys.argv[1:]), prog_name="tfwatch")
    except UserError as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        terminal.note(
            f"Error: {error.strerror or error}: {error.filename or 'check the disk and the permissions'}"
        )
        sys.exit(1)
