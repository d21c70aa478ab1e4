"""Private folders that last as long as one piece of work, and clearing up after a tfwatch that was killed.

A scratch folder is locked while it is in use, and the lock dies with its holder. So an unlocked one was
abandoned, and so was any process that carries its name in the environment. No pid is ever trusted.
"""

import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tfwatch.config.home import Home

MARKER = "STARTED_BY_TFWATCH"


@contextmanager
def scratch(home: Home) -> Iterator[Path]:
    with ExitStack() as stack:
        with home.lock("scratch", shared=True):  # Or it would look abandoned until it is claimed.
            folder = Path(tempfile.mkdtemp(dir=home.folder("scratch").resolve()))
            _claim(folder, stack)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def clear_abandoned(home: Home) -> None:
    with ExitStack() as stack:
        with home.lock("scratch"):
            abandoned = [folder for folder in home.folder("scratch").iterdir() if _claim(folder, stack)]
        if abandoned:
            kill_marked({str(folder.resolve()) for folder in abandoned})
        for folder in abandoned:
            shutil.rmtree(folder, ignore_errors=True)


def _claim(folder: Path, stack: ExitStack) -> bool:
    """Lock the folder until the stack closes, unless its owner still holds it or has just removed it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return True


def kill_marked(markers: Collection[str]) -> None:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # The group takes in children that were given an environment of their own.
            if (
                process.environ().get(MARKER) in markers
                and (group := os.getpgid(process.pid)) != os.getpgrp()
            ):
                os.killpg(group, signal.SIGKILL)
