"""Plan a test's stack, and look at what that left behind."""

import os
import shlex
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

import psutil
import pytest

from tests.support.tools import eventually
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.scratch import MARKER

CANARY = "canary-7f3a9c"


def requires(*names):
    """The mirror knows providers by their Terraform address, which OpenTofu must be told."""
    entries = "".join(
        f'    {name} = {{ source = "registry.terraform.io/hashicorp/{name}" }}\n' for name in names
    )
    return f"terraform {{\n  required_providers {{\n{entries}  }}\n}}\n"


def workspace_for(stack, **options):
    options["env"] = stack.env | options.get("env", {})
    return Workspace(**{"name": "test", "path": stack.path, "engine": str(stack.engine)} | options)


def plan(planner, stack, needs_state=False, **options):
    return planner.plan(workspace_for(stack, **options), stack.path, needs_state=needs_state)


def failure(planner, stack, **options):
    with pytest.raises(RunFailed) as raised:
        plan(planner, stack, **options)
    return raised.value.failure


def actions(capture):
    return {change.address: change.action for change in capture.plan.changes}


def script(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return file


class Spy:
    """An engine that notes each command line before it runs it."""

    def __init__(self, engine, folder):
        self.log = folder / "commands.log"
        self.path = str(
            script(folder / "spy", f'echo "$@" >> {self.log}; exec {shlex.quote(str(engine))} "$@"')
        )

    def take(self):
        commands = [line.split()[0] for line in self.log.read_text().splitlines()]
        self.log.unlink()
        return commands


def contents(folder):
    """Every name below a folder, with each file's bytes and time."""
    return {
        path.relative_to(folder): path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
    }


def files_holding(text, folder):
    return [path for path, content in contents(folder).items() if content and text.encode() in content[0]]


def leftovers(home):
    """The scratch folders and living processes that belong to this home."""
    marks = {
        process: (process.info["environ"] or {}).get(MARKER, "")
        for process in psutil.process_iter(["environ"])
    }
    ours = [process for process, mark in marks.items() if mark.startswith(f"{home.root}{os.sep}")]
    return [*home.folder("scratch").iterdir(), *ours]


class Gate:
    """A data source that holds tfwatch's plans until the gate opens, and lets the owner's commands by."""

    def __init__(self, folder):
        self.reached, self.opened = folder / "reached", folder / "opened"
        wait = f"touch {self.reached}; until [ -e {self.opened} ]; do sleep 0.1; done"
        program = script(folder / "gate", f'if [ -n "${MARKER}" ]; then {wait}; fi; echo "{{}}"')
        self.source = requires("external") + f'data "external" "gate" {{ program = ["{program}"] }}\n'

    def await_plan(self, future):
        eventually(lambda: self.reached.exists() or future.done())
        assert self.reached.exists(), future.result()

    def open(self):
        self.opened.touch()


@contextmanager
def serving(handler, tls=None):
    """An HTTP server on loopback. Yields its port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
