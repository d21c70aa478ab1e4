"""1,500 workspaces with 100,000 runs, and with a million.

Each has three open findings. One run in 50 failed, and one in 50 had a change that is since resolved.
"""

import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from statistics import median

import httpx

from benchmarks.measure import bar, interleaved
from tests.support.cli import TFWATCH, Cli
from tests.support.plans import FOLLOWER, STAMP, Recorder, change
from tfwatch.config.home import Home
from tfwatch.storage.database import Database

WORKSPACES = 1500
# Repeats each workspace's two recorded runs, an hour apart, in the order in which a daemon would add them.
AGE = """
INSERT INTO run (workspace_id, seq, at, duration_ms, result, partial, after_apply, context_id, counts)
  WITH RECURSIVE later(n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM later WHERE n < {runs})
  SELECT workspace_id, n, at + n * 3600000000, 60000, iif(n % 50 = 25, 'failed', result),
    0, 0, context_id, counts
  FROM later, run WHERE seq = 2 ORDER BY n;
INSERT INTO finding (workspace_id, address, runs, first_seq, first_seen, last_seen, resolved_at, diagnosis)
  SELECT workspace_id, 'thing.past_' || (seq % 7), 1, seq, at, at, at, (SELECT diagnosis FROM finding LIMIT 1)
  FROM run WHERE seq % 50 = 0;
INSERT INTO span (workspace_id, finding_id, first_seq, last_seq, action, attributes)
  SELECT workspace_id, id, first_seq, first_seq, 'update', '[]' FROM finding WHERE resolved_at IS NOT NULL;
UPDATE workspace SET last_seq = {runs};
"""


def run(cli):
    home = Home(cli.home)
    with closing(Database.open(None, home)) as database:
        for number in range(WORKSPACES):
            recorder = Recorder(home, database, datetime.now(UTC).replace(day=1))
            recorder.plan(STAMP, FOLLOWER, change("thing.real"), workspace=f"w{number}", times=2)
    homes = {runs: cli.folder / str(runs) for runs in (100_000, 1_000_000)}
    for runs, folder in homes.items():
        shutil.copytree(cli.home, folder)
        with closing(sqlite3.connect(folder / "tfwatch.db")) as connection:
            connection.executescript(AGE.format(runs=-(-runs // WORKSPACES)))

    for query in (["history", "thing.stamp", "-w", "w700"], ["status"]):
        commands = {
            f"{query[0]}, {runs:,} runs": [TFWATCH, "--home", at, *query] for runs, at in homes.items()
        }
        fewer, more = interleaved(cli, commands).values()
        bar(f"{query[0]}, wall time at ten times the runs", more.wall / fewer.wall, 1.5)

    with ExitStack() as stack:
        clis = [Cli(cli.folder, {"TFWATCH_HOME": str(folder)}) for folder in homes.values()]
        daemons = [stack.enter_context(each.start("serve")) for each in clis]
        for path in ("/metrics", "/"):
            rounds = [[seconds_for(daemon.url + path) for daemon in daemons] for _ in range(15)]
            fewer, more = map(median, zip(*rounds, strict=True))
            print(f"  GET {path}: {fewer:.2f} s, then {more:.2f} s")
            bar(f"GET {path}, wall time at ten times the runs", more / fewer, 1.5)
            bar(f"GET {path}, seconds", more, 1)


def seconds_for(url):
    with httpx.Client(timeout=60) as client:
        began = time.perf_counter()
        client.get(url).raise_for_status()
        return time.perf_counter() - began
