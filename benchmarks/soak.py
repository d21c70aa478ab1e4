"""2,000 scheduled runs of a real engine in one daemon, which is scraped throughout."""

import shutil
import time

import psutil

from benchmarks.measure import bar
from tests.support.stacks import CLEAN, PHANTOM, Stack
from tests.support.tools import eventually

KINDS = {"clean": CLEAN, "phantom": PHANTOM}
NAMES = [f"{kind}-{number}" for kind in KINDS for number in range(10)]


def configure(cli, schedule):
    cli.configure(
        defaults={"schedule": schedule}, workspaces=[{"name": name, "path": name} for name in NAMES]
    )


def at_rest_after(cli, daemon, runs):
    """Counted while no plan is running, so that two counts compare."""
    configure(cli, "1s")
    while sum(daemon.metric("tfwatch_runs_total", result=result) for result in ("clean", "changes")) < runs:
        time.sleep(2)
    reloads = len(daemon.events("config reloaded"))
    configure(cli, "@yearly")
    eventually(
        lambda: len(daemon.events("config reloaded")) > reloads and not daemon.metric("tfwatch_queue_depth")
    )
    time.sleep(15)  # For the last plans to end, and idle HTTP threads with them.
    process = psutil.Process(daemon.popen.pid)
    counts = {
        "descriptors": process.num_fds(),
        "threads": process.num_threads(),
        "processes": len(process.children(recursive=True)),
        "files": sum(1 for _ in cli.folder.rglob("*")),
    }
    megabytes = process.memory_info().rss / 2**20
    print(f"  after {len(daemon.events('run finished'))} runs: {megabytes:.0f} MB, {counts}")
    return megabytes, counts


def run(cli):
    for kind, source in KINDS.items():
        stack = Stack(cli.folder / kind).write(source).apply()
        for name in NAMES:
            if name.startswith(kind):
                shutil.copytree(stack.path, cli.folder / name)
    (cli.folder / "tmp").mkdir()
    cli.env["TMPDIR"] = str(cli.folder / "tmp")
    configure(cli, "1s")
    with cli.start("serve") as daemon:
        (early, few), (late, many) = (at_rest_after(cli, daemon, runs) for runs in (200, 2000))
        assert daemon.metric("tfwatch_runs_total", result="failed") == 0
    bar("memory against its level after 200 runs", late / early, 1.1)
    for name in few:
        bar(f"more {name}", many[name] - few[name], 0)
