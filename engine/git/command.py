"""Start git, and read a commit from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import IO

from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.engine import process
from tfwatch.engine.environment import inherited
from tfwatch.plans.capture import Commit
from tfwatch.plans.credentials import without_credentials

MAX_SUBJECT_LENGTH = 200
# Set when tfwatch itself is started from a git hook. They would aim every command at that repository.
REDIRECTIONS = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
}
SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "gc.autoDetach=false",  # Whatever stays in the background is killed with its parent.
    "maintenance.autoDetach=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
    "log.showSignature=false",
    "submodule.recurse=false",
)


@dataclass(frozen=True)
class GitCommand:
    home: Home
    stop: Stop | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: timedelta = timedelta(minutes=5)

    def run(self, cwd: Path, *args: str | Path, stdin: IO[bytes] | None = None) -> process.Exited:
        env = {name: value for name, value in inherited().items() if name not in REDIRECTIONS}
        return process.run(
            ["git", *(word for setting in SETTINGS for word in ("-c", setting)), *args],
            home=self.home,
            cwd=cwd,
            env={**env, **self.env, "LC_ALL": "C"},
            timeout=self.timeout.total_seconds(),
            stop=self.stop,
            stdin=stdin,
        )

    def commit(self, cwd: Path, revision: str, *options: str) -> Commit | None:
        show = ("log", "-1", "--encoding=UTF-8", "--format=%H %s", f"{revision}^{{commit}}", "--")
        done = self.run(cwd, *options, *show)
        if done.code:
            return None
        commit_id, _, subject = done.stdout.decode(errors="replace").strip().partition(" ")
        return Commit(commit_id, without_credentials(subject[:4096])[:MAX_SUBJECT_LENGTH])
