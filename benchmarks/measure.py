"""Time commands in turn, so that whatever else the machine is doing falls on all of them alike."""

import subprocess
import sys
import venv
from statistics import median
from typing import NamedTuple

from tests.support.tools import TOOLS

PEER = "tfdrift==0.5.5"
# A child starts with its parent's peak memory, so a small process stands between.
LAUNCHER = """
import os, sys, time
began = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"CPU {self.cpu:.2f} s, wall {self.wall:.2f} s, peak {self.megabytes:.0f} MB"


def cost(cli, command):
    """Of the command and of everything that it starts."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    env = cli.environment | {"HOME": str(cli.folder)}
    done = subprocess.run(launch, cwd=cli.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Cost(*map(float, done.stdout.split()))


def interleaved(cli, commands, rounds=5):
    """Each command's median, after a round that warms it up. A function gives the command of a round."""
    costs = {name: [] for name in commands}
    for number in range(rounds + 1):
        for name, command in commands.items():
            costs[name].append(cost(cli, command(number) if callable(command) else command))
    medians = {name: Cost(*map(median, zip(*found[1:], strict=True))) for name, found in costs.items()}
    for name, typical in medians.items():
        print(f"  {name}: {typical}")
    return medians


def bar(what, figure, most):
    print(f"  => {what}: {figure:.3g}, bar {most:g}: {'holds' if figure <= most else 'MISSED'}", flush=True)


def peer():
    program = TOOLS / "tfdrift" / "bin" / "tfdrift"
    if not program.exists():
        venv.create(program.parents[1], with_pip=True, symlinks=True)
        subprocess.run([program.with_name("pip"), "install", "--quiet", PEER], check=True)
    return program
