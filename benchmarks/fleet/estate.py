"""Many workspaces, each with a folder of its own, a phantom and a real change."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import psycopg

from tests.support.cli import Cli
from tests.support.plans import change, plan_json
from tests.support.stacks import write
from tests.support.stand_in import stand_in_engine

FINDINGS_EACH = 2
TEAMS = 50
SOURCE = """\
resource "thing" "stamp" { size = timestamp() }
resource "thing" "real" { size = 2 }
"""
PLAN = plan_json(change("thing.stamp", unknown=["size"]), change("thing.real", "update")).decode()
# Gives every workspace the one run that has been recorded.
COPY_THE_RUN = (
    """UPDATE workspace
       SET (last_seq, last_run_at, last_result, last_success_at, totals, had_state, memory) = (
         SELECT last_seq, last_run_at, last_result, last_success_at, totals, had_state, memory
         FROM workspace WHERE id = (SELECT workspace_id FROM run)
       )""",
    """INSERT INTO run (workspace_id, seq, at, duration_ms, result, partial, after_apply, context_id, counts)
       SELECT workspace.id, seq, at, duration_ms, result, partial, after_apply, context_id, counts
       FROM workspace, run WHERE workspace.id != workspace_id""",
    """INSERT INTO finding (workspace_id, address, runs, first_seq, first_seen, last_seen, diagnosis, memory)
       SELECT workspace.id, address, runs, first_seq, first_seen, last_seen, diagnosis, finding.memory
       FROM workspace, finding WHERE workspace.id != workspace_id ORDER BY workspace.id""",
    """INSERT INTO span (workspace_id, finding_id, first_seq, action, attributes)
       SELECT copy.workspace_id, copy.id, span.first_seq, action, attributes
       FROM span JOIN finding AS original ON original.id = finding_id
       JOIN finding AS copy ON copy.address = original.address AND copy.id != original.id""",
)


class Estate:
    def __init__(self, folder, size):
        self.folder, self.size = folder, size
        self.engine = stand_in_engine(folder / "engine")
        self.stalled_engine = stand_in_engine(folder / "stalled-engine", "#!/bin/sh\nexec sleep 3600\n")
        self.workspaces = []
        for number in range(size):
            team = f"team-{number % TEAMS}"
            # The release could queue no name of 28 characters or more.
            name = f"{team}/stack-{number}"
            write(folder / "live" / name, {"main.tf": SOURCE, "plan.json": PLAN})
            self.workspaces.append({"name": name, "path": f"../live/{name}", "labels": {"team": team}})

    def install(self, name, env, server=None, size=None):
        """With a PostgreSQL server, it uses workers."""
        (self.folder / name).mkdir()
        cli = Cli(self.folder / name, {"TFWATCH_KEY": "k" * 32, **env})
        return Installation(cli, self, self.workspaces[:size], server and server.new_database())


@dataclass
class Installation:
    """One config, and the database that goes with it."""

    cli: Cli
    estate: Estate
    workspaces: list
    url: str | None

    def configure(self, *, stalled=False, schedule="3650d", **settings):
        """By default the schedule does not come round again while anything is being measured."""
        engine = self.estate.stalled_engine if stalled else self.estate.engine
        shared = {"database": self.url, "workers": True} if self.url else {}
        defaults = {"engine": str(engine), "schedule": schedule}
        document = {"defaults": defaults, "workspaces": self.workspaces, **shared, **settings}
        (self.cli.folder / "tfwatch.yaml").write_text(json.dumps(document))

    def worker(self, number):
        return Cli(self.cli.folder, self.cli.env | {"TFWATCH_HOME": f"{self.cli.home}-{number}"})

    def connect(self):
        if self.url:
            return psycopg.connect(self.url, autocommit=True)
        return closing(sqlite3.connect(self.cli.home / "tfwatch.db", timeout=60, isolation_level=None))

    def count(self, rows):
        with self.connect() as connection:
            return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

    def seed(self):
        """Leave what a round would, in seconds: plan one workspace, and copy its rows to the others."""
        self.configure()
        self.cli("scan", self.workspaces[0]["name"])
        with self.connect() as connection:
            for statement in COPY_THE_RUN:
                connection.execute(statement)
            if self.url:
                connection.execute("ANALYZE")
