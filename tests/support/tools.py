"""Find the real programs that scripts/tools.py installed."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed: run scripts/test.py")


def tool(group, program=None):
    """The path of a program, as in tool("terraform-0.12", "terraform") or tool("tofu")."""
    program = program or group
    installed = os.pathsep.join(str((TOOLS / group).resolve() / folder) for folder in ("bin", "usr/bin"))
    found = shutil.which(program, path=installed) or (program == group and shutil.which(program))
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
