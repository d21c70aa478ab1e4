"""Run the installed `tfwatch` command as a user would."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.in_process import run_in_process
from tests.support.tools import TOOLS, eventually, free_port, tool

TFWATCH = Path(sys.executable).with_name("tfwatch")
# These never plan, so they need neither Terraform nor a process of their own.
QUERIES = {"status", "history", "explain", "runs", "silence", "retire", "rename", "report", "ingest", "db"}

run_in_subprocess = partial(subprocess.run, capture_output=True, text=True)


@dataclass
class Process:
    popen: subprocess.Popen
    url: str
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()

    def events(self, name):
        lines = (json.loads(line) for line in self.log.splitlines(keepends=True) if line.endswith("}\n"))
        return [line for line in lines if line["event"] == name]

    def is_ready(self):
        assert self.popen.poll() is None, self.log
        try:
            return httpx.get(f"{self.url}/readyz").is_success
        except httpx.TransportError:
            return False

    def metric(self, name, **labels):
        """The value of the first series that has these labels, or None."""
        families = text_string_to_metric_families(httpx.get(f"{self.url}/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return next((s.value for s in samples if labels.items() <= s.labels.items()), None)

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(90)


@dataclass
class Cli:
    """Works in `folder`, with its home in `folder/home` and the pinned Terraform first on PATH."""

    folder: Path
    env: dict = field(default_factory=dict)

    @property
    def home(self):
        return self.folder / "home"

    @property
    def environment(self):
        environment = self._environment_without_engine()
        if "PATH" not in self.env:
            environment["PATH"] = os.pathsep.join([str(tool("terraform").parent), os.environ["PATH"]])
        return environment

    def _environment_without_engine(self):
        """Terraform is there all the same for `ingest`, if the test has installed it to save a plan."""
        path = os.pathsep.join([str(TOOLS / "terraform" / "bin"), os.environ["PATH"]])
        inherited = {name: value for name, value in os.environ.items() if name != "COLUMNS"}
        return inherited | {"TFWATCH_HOME": str(self.home), "PATH": path} | self.env

    def configure(self, **settings):
        draft = self.folder / "draft.yaml"
        draft.write_text(yaml.safe_dump(json.loads(json.dumps(settings, default=str))))
        draft.rename(self.folder / "tfwatch.yaml")

    def __call__(self, *args, code=0, stdin=None):
        command = [str(word) for word in (TFWATCH, *args)]
        is_query = bool(args) and args[0] in QUERIES
        environment = self._environment_without_engine() if is_query else self.environment
        run = run_in_process if is_query and self._can_share_a_process() else run_in_subprocess
        done = run(command, cwd=self.folder, env=environment, input=stdin or "")
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def _can_share_a_process(self):
        """Python reads its own variables only at start, and two threads cannot each have a directory."""
        sets_up_python = any(name.startswith("PYTHON") for name in self.env)
        return not sets_up_python and threading.current_thread() is threading.main_thread()

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    @contextmanager
    def start(self, *args, port=None):
        """A command that listens, such as `serve`, ready for the length of the block."""
        address = f"127.0.0.1:{port or free_port()}"
        log_file = self.folder / f"{args[0]}-{address}.log"
        with log_file.open("w") as log:
            command = [TFWATCH, *args, "--listen", address]
            popen = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        process = Process(popen, f"http://{address}", log_file)
        try:
            eventually(process.is_ready)
            yield process
        finally:
            process.stop()
