"""The daemon's own CPU beside the engine's, on 129 resources of the real AWS provider against moto."""

import logging
import shutil

import psutil

from benchmarks.measure import bar
from tests.support.moto import moto
from tests.support.stacks import Stack
from tests.support.tools import ROOT, eventually

RUNS = 4
SOURCE = ROOT / "tests/diagnosis/corpus/aws-estate/config/a"


def run(cli):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    shutil.copytree(SOURCE, cli.folder / "stack", ignore=shutil.ignore_patterns(".terraform.lock.hcl"))
    with moto() as env:
        stack = Stack(cli.folder / "stack", env=env).apply("-parallelism=40")
        print(f"  {sum('data.' not in line for line in stack.run('state', 'list').splitlines())} resources")
        cli.configure(workspaces=[{"name": "aws", "path": "stack", "schedule": "5s", "env": env}])
        with cli.start("serve") as daemon:

            def cpu_after(runs):
                eventually(lambda: len(daemon.events("run finished")) >= runs, timeout=900)
                times = psutil.Process(daemon.popen.pid).cpu_times()
                return times.user + times.system, times.children_user + times.children_system

            # The first run also sets the workspace up.
            own, engine = (
                after - before for before, after in zip(cpu_after(1), cpu_after(1 + RUNS), strict=True)
            )
            finished = daemon.events("run finished")
    assert {event["result"] for event in finished} == {"changes"}
    wall = finished[-1]["seconds"]
    print(f"  a run: daemon CPU {own / RUNS:.2f} s, engine CPU {engine / RUNS:.1f} s, wall {wall:.1f} s")
    bar("the daemon's CPU, as a percentage of the engine's", 100 * own / engine, 2)
