"""The global options, and the things that commands build from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tfwatch.config.errors import UserError

if TYPE_CHECKING:
    from tfwatch.config.home import Home
    from tfwatch.config.loader import Config
    from tfwatch.watch.remote.connection import Connection
    from tfwatch.watch.requests import Applied
    from tfwatch.watch.service import Service
    from tfwatch.watch.watcher import Watcher

DEFAULT_CONFIG = Path("tfwatch.yaml")
QUERY_SETTINGS = ("database", "recurrence", "ignore")


@dataclass(frozen=True)
class Context:
    """Imports wait until they are needed, which keeps `--help` and `--server` quick."""

    config_option: Path | None
    home_option: Path | None
    server: str | None
    needs: tuple[str, ...] | None = None  # The settings that the command reads, if not all.

    @classmethod
    def of(cls, context: typer.Context) -> "Context":
        found: Context = context.obj
        return found

    @cached_property
    def config_file(self) -> Path | None:
        if self.config_option or DEFAULT_CONFIG.exists():
            return self.config_option or DEFAULT_CONFIG
        if (near_miss := DEFAULT_CONFIG.with_suffix(".yml")).exists():
            raise UserError(f"tfwatch reads {DEFAULT_CONFIG}, not {near_miss}. Rename it, or pass --config.")
        return None

    @cached_property
    def config(self) -> "Config":
        from tfwatch.config.loader import load_config

        return load_config(self.config_file, check_paths=False, needs=self.needs)

    @cached_property
    def home(self) -> "Home":
        from tfwatch.config.home import Home

        return Home.at(self.home_option)

    @cached_property
    def watcher(self) -> "Watcher":
        if self.server:
            raise UserError(
                "This command works on this machine only. Drop --server, and unset TFWATCH_SERVER."
            )
        from tfwatch.watch.watcher import Watcher

        return Watcher.open(self.config, self.home)

    @cached_property
    def service(self) -> "Service":
        if self.server:
            from tfwatch.watch.remote.connection import Connection
            from tfwatch.watch.remote.service import RemoteService

            return RemoteService(Connection(self.server))
        from tfwatch.watch.local import LocalService

        return LocalService(self.watcher)

    @cached_property
    def admin_connection(self) -> "Connection":
        """Only a command that needs the admin token sends it."""
        from tfwatch.watch.remote.connection import Connection

        assert self.server
        return Connection(self.server, as_admin=True)

    @cached_property
    def admin_service(self) -> "Service":
        if not self.server:
            return self.service
        from tfwatch.watch.remote.service import RemoteService

        return RemoteService(self.admin_connection)

    def for_queries(self) -> "Context":
        """For a command that only reads the history, and so needs no other setting's ${REFERENCES}."""
        return replace(self, needs=QUERY_SETTINGS)

    def applied(self, after_apply: bool, commit: str | None) -> "Applied":
        """From --commit, or else from the clone that the command is run in."""
        from tfwatch.watch.requests import Applied

        if commit and not after_apply:
            raise typer.BadParameter("--commit names the commit that was applied, so it needs --after-apply")
        if commit or not after_apply:
            return Applied(commit)
        from tfwatch.watch.runs.applied import read_clone

        return Applied(clone=read_clone(Path(), self.home))
