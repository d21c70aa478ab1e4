"""`tfwatch db`: look after the history."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import Context
from tfwatch.cli.options import Json
from tfwatch.config.errors import UserError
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

    back_up(Context.of(context).for_queries().watcher.database, file)
    _report(as_json, f"Backed up to {file}. Keep the fingerprint key too, in another place.", file=str(file))


@app.command()
def prune(context: typer.Context, as_json: Json = False) -> None:
    """Forget what is older than `retention`. Open findings stay."""
    from tfwatch.storage import retention

    watcher = Context.of(context).watcher
    runs, findings = retention.prune(watcher.database, watcher.now() - watcher.settings.retention)
    sentence = f"Pruned {phrases.count(runs, 'run')} and {phrases.count(findings, 'resolved finding')}."
    _report(as_json, sentence, runs=runs, findings=findings)


@app.command()
def copy(
    context: typer.Context,
    url: Annotated[
        str,
        typer.Argument(
            envvar="TFWATCH_COPY_TO", metavar="URL", help="An empty database, as postgresql://USER@HOST/NAME."
        ),
    ],
    as_json: Json = False,
) -> None:
    """Copy the SQLite history into PostgreSQL, and verify it. The SQLite file stays as it is."""
    from tfwatch.config.settings import POSTGRESQL
    from tfwatch.storage.database import Database

    if url.strip().partition("://")[0] not in POSTGRESQL:
        raise UserError("The history can be copied only to a postgresql:// URL.")
    with closing(Database(url.strip())) as target:
        from tfwatch.storage.copy import copy_history  # By now the driver is known to be installed.

        rows = copy_history(Context.of(context).watcher.database, target)
    sentence = (
        f"Copied and verified {phrases.count(rows['workspace'], 'workspace')} and "
        f"{phrases.count(rows['run'], 'run')}. Now point `database` at the {target}, "
        "and keep the same fingerprint key."
    )
    _report(as_json, sentence, rows=rows)


@app.command()
def rekey(context: typer.Context, as_json: Json = False) -> None:
    """Make this process's fingerprint key the one that every worker must have."""
    from tfwatch.storage import facts

    watcher = Context.of(context).watcher
    key_id = watcher.fingerprinter.key_id
    with watcher.database.writing() as session:
        facts.set_key_id(session, key_id)
    _report(as_json, "The database now knows this key. Restart every process with it.", key_id=key_id)


def _report(as_json: bool, sentence: str, **facts: object) -> None:
    if as_json:
        typer.echo(json.dumps({"schema": 1, **facts}))
    else:
        terminal.say(sentence)
