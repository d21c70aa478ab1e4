"""Run one program to its end, or end it: either way nothing that it started is left running."""

import io
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from tfwatch.config.errors import Stopped
from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.scratch import MARKER, kill_marked, scratch

OUTPUT_LIMIT = 128 << 20
STDERR_KEPT = 64 << 10
POLL_SECONDS = 0.2
# Each signal, and the seconds that the program gets to act on it.
ESCALATION = ((signal.SIGINT, 10.0), (signal.SIGTERM, 3.0))


@dataclass(frozen=True)
class Exited:
    code: int  # Negative: ended by that signal.
    stdout: bytes = field(repr=False)
    stderr: str = field(repr=False)  # Only its end.


def run(
    args: Sequence[str | Path],
    *,
    home: Home,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stop: Stop | None = None,
    limit: int = OUTPUT_LIMIT,
    stdin: IO[bytes] | None = None,
) -> Exited:
    """Any exit code is a result. Raises `Stopped`, or `RunFailed` if the program cannot start, takes more
    than `timeout` seconds or prints more than `limit` bytes. Its output never touches the disk.
    """
    name = Path(args[0]).name
    deadline = time.monotonic() + timeout
    if stop and stop.is_set():
        raise Stopped
    with scratch(home) as claim, closing(_Child(args, cwd, env, str(claim), stdin)) as child:
        while child.pump():
            if stop and stop.is_set():
                raise Stopped
            if child.printed > limit:
                raise RunFailed(_too_much_output(name, limit), child.stderr)
            if time.monotonic() > deadline:
                raise RunFailed(_timed_out(name), child.stderr)
        return Exited(child.process.wait(), child.stdout.getvalue(), child.stderr)


class _Child:
    """A program at the head of its own process group, and what it has printed."""

    def __init__(
        self,
        args: Sequence[str | Path],
        cwd: Path,
        env: Mapping[str, str],
        marker: str,
        stdin: IO[bytes] | None,
    ) -> None:
        try:
            self.process = subprocess.Popen(
                args,
                cwd=cwd,
                env={**env, MARKER: marker},
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise RunFailed(_cannot_start(str(args[0]), cwd, error)) from None
        self._marker = marker
        self.printed = 0
        self.stdout = io.BytesIO()
        self._stderr = b""
        self._pipes = selectors.PollSelector()
        for pipe in filter(None, (self.process.stdout, self.process.stderr)):
            self._pipes.register(pipe, selectors.EVENT_READ)

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def pump(self, *, keep: bool = True) -> bool:
        """Wait a moment for output. False once the program has ended and all that it printed is read."""
        if not self._pipes.get_map():
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(POLL_SECONDS)
            return self.process.returncode is None
        ended = self.process.poll() is not None
        if ended:
            self._signal(signal.SIGKILL)  # What it left in the background would hold the pipes open.
        ready = self._pipes.select(0 if ended else POLL_SECONDS)
        for key, _ in ready:
            chunk = os.read(key.fd, 1 << 16)
            self.printed += len(chunk)
            if not chunk:
                self._pipes.unregister(key.fileobj)
            elif key.fileobj is self.process.stderr:
                self._stderr = (self._stderr + chunk)[-STDERR_KEPT:]
            elif keep:
                self.stdout.write(chunk)
        return bool(ready) or not ended

    def close(self) -> None:
        """Signals go to the group: the engine alone would wait for a blocked provider, or orphan it."""
        cut_short = self.process.returncode is None
        with self.process:
            try:
                for number, grace in ESCALATION:
                    if self.process.poll() is None:
                        self._signal(number)
                        deadline = time.monotonic() + grace
                        while self.pump(keep=False) and time.monotonic() < deadline:
                            pass
            finally:
                self._signal(signal.SIGKILL)
        if cut_short:
            kill_marked({self._marker})  # Whatever has left the group.
        self._reap_group()

    def _reap_group(self) -> None:
        deadline = time.monotonic() + 0.3
        while self._signal(signal.SIGKILL) and time.monotonic() < deadline:
            with suppress(ChildProcessError):  # As a container's first process, tfwatch inherits the orphans.
                os.waitpid(-self.process.pid, os.WNOHANG)
            time.sleep(0.01)

    def _signal(self, number: signal.Signals) -> bool:
        try:
            os.killpg(self.process.pid, number)
        except (ProcessLookupError, PermissionError):  # macOS refuses to signal a group of zombies.
            return False
        return True


def _cannot_start(program: str, cwd: Path, error: OSError | ValueError) -> Failure:
    if not cwd.is_dir():
        return Failure(FailureKind.SOURCE, f"There is no folder at {cwd}", "Check the workspace's `path`.")
    if isinstance(error, FileNotFoundError):
        return Failure(FailureKind.ENGINE, f"Cannot find {program}", "Install it, or add its folder to PATH.")
    reason = error.strerror if isinstance(error, OSError) else error
    advice = "Check that tfwatch's user can run it, and the workspace's `env`."
    return Failure(FailureKind.ENGINE, f"Cannot start {program}: {reason}", advice)


def _timed_out(name: str) -> Failure:
    advice = "Raise the workspace's `timeout`, or look for a data source, backend or server that hangs."
    return Failure(FailureKind.TIMEOUT, f"Timed out waiting for {name}", advice)


def _too_much_output(name: str, limit: int) -> Failure:
    advice = "Run it by hand to see what it keeps printing."
    return Failure(FailureKind.ENGINE, f"{name} printed more than {limit >> 20} MB and was stopped", advice)
