"""Find the real programs that tests run, and install each when a test first asks for it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import pytest

from scripts import tools as installer

ROOT = Path(__file__).resolve().parents[2]
TOOLS = installer.TOOLS
UNTOUCHED_ENVIRONMENT = dict(os.environ)  # A test may have changed PATH or the proxy by the time it asks.

# conftest.py sets these.
quick = False
showing_output = nullcontext


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def installed(group):
    """The folder of one of scripts/tools.py's tools. It is absent if this system cannot install that one."""
    if quick:
        pytest.skip("--quick leaves out the tests that need a program")
    if not installer.is_installed(group) and not _install(group):
        pytest.fail(f"{group} could not be installed. `.venv/bin/python scripts/tools.py {group}` says why.")
    return (TOOLS / group).resolve()


@cache
def _install(group):
    with showing_output():
        return subprocess.call([sys.executable, installer.__file__, group], env=UNTOUCHED_ENVIRONMENT) == 0


def tool(group, program=None):
    """The path of a program, as in tool("terraform-0.12", "terraform") or tool("tofu")."""
    program, prefix = program or group, installed(group)
    folders = [prefix / "bin", prefix / "usr/bin"] if installer.is_installed(group) else os.get_exec_path()
    found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else missing(f"{program} ({group})")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition, timeout=90):
    """Wait for a truthy result and return it. The timeout only ends a hang; it measures nothing."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result
