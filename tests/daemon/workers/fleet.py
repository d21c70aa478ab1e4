"""Machines with a home each, which share a config, a key and a database."""

import json
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg

from tests.support.cli import Cli
from tests.support.stacks import CLEAN, Stack, provider_mirror
from tests.support.tools import eventually, tool
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.daemon.live import Live
from tfwatch.daemon.workers.queue import SharedQueue
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.sync import enrol_estate

KEY = "k" * 32
WAIT = 'echo "$$ $STARTED_BY_TFWATCH" >> "$0.log"; while [ -e "$0" ]; do sleep 0.2; done; echo {}'


@dataclass(frozen=True)
class Arrival:
    pid: int
    machine: str

    @property
    def is_alive(self):
        try:
            return psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


@dataclass(frozen=True)
class Gate:
    """A data source at which Terraform waits, mid-plan, for as long as the gate is shut."""

    file: Path

    @property
    def source(self):
        return f'data "external" "gate" {{ program = {json.dumps(["sh", "-c", WAIT, str(self.file)])} }}\n'

    @property
    def arrivals(self):
        lines = (line.split(" ", 1) for line in self.file.with_suffix(".log").read_text().splitlines())
        return [Arrival(int(pid), Path(scratch).parts[-3]) for pid, scratch in lines]

    def shut(self):
        self.file.with_suffix(".log").write_text("")
        self.file.touch()

    def open(self):
        self.file.unlink(missing_ok=True)

    def arrival(self, number):
        eventually(lambda: len(self.arrivals) >= number, timeout=180)
        return self.arrivals[number - 1]


class Fleet:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.gate = Gate(folder / "gate")
        self._stack = ExitStack()

    def close(self):
        self.gate.open()
        self._stack.close()

    def configure(self, **settings):
        defaults = {"engine": tool("terraform"), **settings.pop("defaults", {})}
        Cli(self.folder).configure(database=self.url, workers=True, defaults=defaults, **settings)

    def workspace(self, name, source=CLEAN, **options):
        Stack(self.folder / name).write(source)
        return {"name": name, "path": name, **options}

    def gated_workspace(self, name, **options):
        self.gate.shut()
        return self.workspace(name, self.gate.source, env=provider_mirror(self.folder), **options)

    def cli(self, machine, **env):
        return Cli(self.folder, {"TFWATCH_HOME": str(self.folder / machine), **env})

    def start(self, machine, *args):
        return self._stack.enter_context(self.cli(machine).start(*args))

    def watcher(self, machine):
        watcher = Watcher.open(load_config(self.folder / "tfwatch.yaml"), Home(self.folder / machine))
        self._stack.enter_context(closing(watcher.database))
        return watcher

    def live(self, machine, labels=None):
        live = Live(self.watcher(machine), threading.Event(), labels)
        live.refresh()
        return live

    def enrol(self):
        """Do what `serve` would, short of scheduling. Returns the queue."""
        live = self.live("serve")
        with live.watcher.database.writing() as session:
            enrol_estate(live.watcher, session, live.estate, sole=True)
        return SharedQueue(live.watcher.database)

    def sql(self, query, *values):
        with psycopg.connect(self.url) as connection:
            cursor = connection.execute(query, values)
            return cursor.fetchall() if cursor.description else None

    def runs(self, workspace):
        """(time, result, after_apply) for each, oldest first."""
        return self.sql(
            "SELECT at, result, after_apply FROM run JOIN workspace ON workspace.id = workspace_id "
            "WHERE name = %s ORDER BY seq",
            workspace,
        )

    def results(self, workspace):
        return [result for _, result, _ in self.runs(workspace)]

    def jobs(self):
        return self.sql("SELECT lock, status::text FROM procrastinate_jobs ORDER BY id")

    def pass_seconds(self, seconds):
        """As if nobody had been heard from for that long."""
        self.sql(
            "UPDATE procrastinate_workers SET last_heartbeat = last_heartbeat - %s * interval '1s'", seconds
        )
        self.sql("UPDATE turn SET renewed_at = renewed_at - %s * interval '1s'", seconds)
