"""Watch a running daemon from outside."""

import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.tools import eventually

PATIENCE_SECONDS = 3600


def cpu(process):
    """Seconds so far, without those of the engines that it started."""
    times = psutil.Process(process.popen.pid).cpu_times()
    return times.user + times.system


def server_cpu(server):
    """PostgreSQL's seconds so far, over all its connections."""
    parent = psutil.Process(server.process.pid)
    seconds = 0
    for process in (parent, *parent.children()):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def peak_megabytes(process):
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@contextmanager
def scheduled(installation):
    """`serve`, from the moment that it has scheduled every workspace."""
    with installation.cli.start("serve") as daemon:
        eventually(lambda: '"scheduled"' in daemon.log, PATIENCE_SECONDS)
        yield daemon
        if daemon.popen.poll() is None:
            kill(daemon)  # The release can take minutes to stop.
    if installation.url:
        with installation.connect() as connection:
            connection.execute("DELETE FROM turn WHERE name = 'lead'")


def kill(daemon):
    parent = psutil.Process(daemon.popen.pid)
    parent.suspend()
    for process in (*parent.children(recursive=True), parent):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def wait_until_idle(daemon):
    before = 0
    while (now := cpu(daemon)) - before > 0.05:
        before = now
        time.sleep(2)
