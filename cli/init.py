"""`tfwatch init`."""

from typing import Annotated

import typer

from tfwatch.cli import terminal
from tfwatch.cli.context import DEFAULT_CONFIG, Context
from tfwatch.watch import phrases


def init(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="[DIR]", help="A folder, or a git URL.")] = ".",
    ref: Annotated[
        str | None, typer.Option(help="Watch this branch, tag or commit of the repository.")
    ] = None,
    token_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable that holds a token for an HTTPS URL.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the config if there is one.")] = False,
) -> None:
    """Find root modules, and write a config that watches them."""
    from tfwatch.watch.discovery.initial import initialise

    here = Context.of(context)
    file = here.config_option or DEFAULT_CONFIG
    written = initialise(source, file, here.home, ref=ref, token_variable=token_env, force=force)
    for warning in written.warnings:
        terminal.note(f"Warning: {warning}")
    found = phrases.count(written.workspaces, "workspace")
    if written.to_ask:
        listed = f"the Terraform workspaces of {phrases.count(written.to_ask, 'root module')}"
        found = f"{found} and {listed}" if written.workspaces else listed
    terminal.say(f"Wrote {file} with {found}. `tfwatch scan` plans them.")
