"""What the daemon does besides planning: starting, pruning, and keeping the queue full."""

import subprocess
import sys
import time
from contextlib import ExitStack

import psycopg

from benchmarks.fleet.daemons import cpu, scheduled

PRUNE = """
import time
from pathlib import Path
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.storage.retention import prune
from tfwatch.watch.watcher import Watcher

watcher = Watcher.open(load_config(Path("tfwatch.yaml")), Home(Path("home")))
began = time.process_time()
assert not any(prune(watcher.database, watcher.now() - watcher.settings.retention))
print(time.process_time() - began)
"""


def first_start(installation):
    """CPU seconds from an empty database until every workspace is scheduled. No plan ends meanwhile."""
    installation.configure(stalled=True, schedule="1h")
    with scheduled(installation) as daemon:
        seconds = cpu(daemon)
    assert installation.count("workspace WHERE next_run_at IS NOT NULL") == len(installation.workspaces)
    if installation.url:
        with installation.connect() as connection:  # Or workers would begin the round before it is timed.
            connection.execute("DELETE FROM procrastinate_jobs")
    return seconds


def idle_prune(installation):
    cli = installation.cli
    return float(subprocess.check_output([sys.executable, "-c", PRUNE], cwd=cli.folder, env=cli.environment))


def minute_without_workers(server, installations):
    """The CPU seconds and the transactions of each. They share one minute, since most of it is waiting."""

    def totals():
        return [(cpu(daemon), transactions(server, each)) for each, daemon in running]

    with ExitStack() as stack:
        running = []
        for each in installations:
            each.configure(schedule="1h")
            running.append((each, stack.enter_context(scheduled(each))))
        time.sleep(60)  # Until the start is over, and every job is overdue.
        before = totals()
        time.sleep(60)
        after = totals()
    for each in installations:
        assert each.count("procrastinate_jobs WHERE status = 'todo'") == len(each.workspaces)
    return [(late[0] - early[0], late[1] - early[1]) for early, late in zip(before, after, strict=True)]


def transactions(server, installation):
    """As the server counts them, which takes in the test of a connection before each use."""
    query = "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = %s"
    name = psycopg.conninfo.conninfo_to_dict(installation.url)["dbname"]
    with psycopg.connect(server.url()) as connection:
        return connection.execute(query, [name]).fetchone()[0]
