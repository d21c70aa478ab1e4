"""The pages of 10,000 workspaces on PostgreSQL, and of a phantom that has survived 400 daily applies.

The estate is that of `report`, with one more workspace, whose finding is alone in its group.
"""

import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from statistics import median

from benchmarks.measure import bar
from benchmarks.report import fill
from tests.daemon.http.harness import served
from tests.support.plans import FOLLOWER, STAMP, Recorder, change
from tests.support.postgres import postgres
from tfwatch.config.home import Home
from tfwatch.storage.database import Database

DAYS = 400


def run(cli, size=10_000):
    home = Home(cli.home)
    with postgres() as server, closing(Database.open(server.new_database(), home)) as database:
        fill(recorder := Recorder(home, database), size)
        recorder.now = datetime.now(UTC)
        recorder.plan(change("thing.alone"), workspace="alone")
        found = {each.address: each for each in recorder.service.status(["w2", "alone"]).findings}
        pages = {
            "the overview": "/",
            "the report": "/report",
            "the report of one team in 40": "/report?label=team=t1",
            "a group in one workspace": f"/groups/{found['thing.alone'].group}",
            "a group in every workspace": f"/groups/{found['thing.stamp'].group}",
            "a finding in that group": f"/findings/{found['thing.stamp'].id}",
        }
        for name, path in pages.items():
            print(f"  {name}: {cpu_seconds(recorder, path):.2f} s")

    with closing(Database.open(None, home)) as database:
        recorder = Recorder(home, database)
        for day in range(1, DAYS + 1):
            recorder.plan(STAMP, FOLLOWER, serial=day, after_apply=True)
            recorder.now += timedelta(hours=23)
        assert recorder.service.explain("thing.stamp", None).applies_survived == DAYS - 1
        bar(f"a finding after {DAYS} applies, CPU seconds", cpu_seconds(recorder, "/findings/1"), 0.25)


def cpu_seconds(recorder, path):
    """The median of three, of which only the first finds nothing cached."""
    taken = []
    with served(recorder) as daemon:
        for _ in range(3):
            began = time.process_time()
            daemon.http.get(path).raise_for_status()
            taken.append(time.process_time() - began)
    return median(taken)
