import threading
from dataclasses import dataclass, replace
from datetime import timedelta
from unittest.mock import Mock

import pytest

from tests.engine.git.servers import Upstream
from tests.support.cli import Cli
from tests.support.receivers import Receiver, receiver
from tests.support.stacks import Stack
from tests.support.tools import tool
from tfwatch.config.loader import load_config
from tfwatch.daemon.live import Live
from tfwatch.storage import workspaces
from tfwatch.watch.local import LocalService
from tfwatch.watch.watcher import Watcher


@dataclass
class Monorepo:
    """Real stacks in a real repository, with their states outside it, and a webhook that hears of them."""

    cli: Cli
    repository: Upstream
    hook: Receiver
    watcher: Watcher
    database_url: str | None
    ahead: timedelta = timedelta()

    def configure(self, **settings):
        where = {} if "workspaces" in settings else {"discover": [{"path": "infra/stacks"}]}
        notify = [{"type": "webhook", "url": self.hook.url}]
        database = {"database": self.database_url} if self.database_url else {}
        self.cli.configure(
            defaults={"engine": tool("terraform")}, notify=notify, **database | where | settings
        )
        config = load_config(self.cli.folder / "tfwatch.yaml", check_paths=False)
        self.watcher = replace(
            self.watcher, config=config, now=lambda: self.watcher.database.now() + self.ahead
        )

    def path(self, name):
        return self.repository.path / "stacks" / name

    def add(self, name, source, *, applied=True):
        state = self.cli.folder / "states" / name
        backend = f'terraform {{\n  backend "local" {{ path = "{state}" }}\n}}\n'
        stack = Stack(self.path(name), env={"TF_DATA_DIR": f"{state}.data"})
        stack.write(source, **{"backend.tf": backend})
        self.repository.commit({}, f"Add {name}")
        return stack.apply() if applied else stack

    def move(self, *pairs):
        """All in one commit."""
        for old, new in pairs:
            self.path(new).parent.mkdir(parents=True, exist_ok=True)
            self.repository.git("mv", self.path(old), self.path(new))
        self.repository.commit({}, "Move")

    def remove(self, name):
        self.repository.git("rm", "-r", self.path(name))
        self.repository.commit({}, "Remove")

    @property
    def service(self):
        return LocalService(self.watcher)

    def live(self):
        live = Live(self.watcher, threading.Event())
        live.refresh()
        return live

    def scan(self, *names, after_apply=False):
        return self.service.scan(names, after_apply, Mock())

    def findings(self):
        return {
            (each.workspace, each.address): (each.id, each.verdict) for each in self.service.status().findings
        }

    def runs(self):
        """How many each workspace has had, retired or not."""
        with self.watcher.database.reading() as session:
            return {row.name: row.last_seq for row in workspaces.every(session)}

    def news(self):
        """What the webhook has been sent since this was last asked."""
        messages = self.hook.messages
        self.hook.requests.clear()
        return sorted((each["event"], each["workspace"]) for each in messages)


@pytest.fixture
def monorepo(cli, recorder, database_url):
    with receiver() as hook:
        made = Monorepo(cli, Upstream(cli.folder / "infra"), hook, recorder.watcher, database_url)
        made.configure()
        yield made
