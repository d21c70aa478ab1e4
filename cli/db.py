"""`tfwatch db`: look after the history."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.watch import phrases

app = typer.Typer(help="Back up, prune or move the history.", no_args_is_help=True)


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A new file to write.")],
    as_json: Json = False,
) -> None:
    """Copy the SQLite database. It is safe while the daemon runs."""
    from tfwatch.storage.backup import back_up

    back_up(Context.of(context).watcher.database, file)
    _report(as_json, f"Backed up to {file}. Keep the fingerprint key too, in another place.", file=str(file))


@app.command()
def prune(context: typer.Context, as_json: Json = False) -> None:
    """Forget what is older than `retention`. Open findings stay."""
    from tfwatch.storage import retention

    watcher = Context.of(context).watcher
    runs, findings = retention.prune(watcher.database, watcher.now() - watcher.settings.retention)
    sentence = f"Pruned {phrases.count(runs, 'run')} and {phrases.count(findings, 'resolved finding')}."
    _report(as_json, sentence, runs=runs, findings=findings)


def _report(as_json: bool, sentence: str, **facts: object) -> None:
    if as_json:
        typer.echo(json.dumps({"schema": 1, **facts}))
    else:
        terminal.say(sentence)
