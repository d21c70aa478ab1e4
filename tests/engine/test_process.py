import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.engine.helpers import leftovers
from tests.support.tools import eventually
from tfwatch.config.errors import Stopped
from tfwatch.engine import process
from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.scratch import clear_abandoned


@pytest.fixture
def shell(home, tmp_path):
    def run(body, timeout=90, **options):
        return process.run(
            ["sh", "-c", body], home=home, cwd=tmp_path, env=os.environ, timeout=timeout, **options
        )

    return run


def test_any_exit_code_is_a_result_and_input_is_closed(shell):
    finished = shell("cat; echo out; echo err >&2; exit 3")
    assert (finished.code, finished.stdout, finished.stderr) == (3, b"out\n", "err\n")


def test_all_of_stdout_and_the_end_of_stderr_are_kept(shell):
    finished = shell("head -c 3000000 /dev/zero; head -c 3000000 /dev/zero >&2; echo last >&2")
    assert len(finished.stdout) == 3_000_000
    assert len(finished.stderr) == process.STDERR_KEPT
    assert finished.stderr.endswith("last\n")


def test_what_a_program_leaves_in_the_background_ends_with_it(shell, home):
    assert shell("sleep 600 & echo done").stdout == b"done\n"
    assert leftovers(home) == []


def test_a_timeout_ends_a_program_that_has_closed_its_output(shell, home):
    with pytest.raises(RunFailed) as raised:
        shell("exec >&- 2>&-; sleep 600", timeout=0.2)
    assert raised.value.failure.kind is FailureKind.TIMEOUT
    assert leftovers(home) == []


STUBBORN = """
import signal, subprocess, time

for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, _: print(signal.Signals(number).name, file=got, flush=True))
subprocess.Popen(["sleep", "600"], start_new_session=True)
got = open("got", "w")
time.sleep(600)
"""


def test_stopping_interrupts_then_terminates_then_kills(shell, home, stop, pool, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "ESCALATION", ((signal.SIGINT, 2), (signal.SIGTERM, 2)))
    (tmp_path / "stubborn.py").write_text(STUBBORN)
    running = pool.submit(shell, f"exec {sys.executable} stubborn.py", stop=stop)
    eventually((tmp_path / "got").exists)
    stop.set()
    with pytest.raises(Stopped):
        running.result()
    assert (tmp_path / "got").read_text().split() == ["SIGINT", "SIGTERM"]
    eventually(lambda: not leftovers(home))


@pytest.mark.parametrize("body", ["yes", "yes >&2"])
def test_output_without_end_is_cut_off(shell, home, body):
    with pytest.raises(RunFailed, match="sh printed more than 2 MB"):
        shell(body, limit=2 << 20)
    assert leftovers(home) == []


@pytest.mark.parametrize(("name", "message"), [("absent", "Cannot find"), ("plain", "Permission denied")])
def test_a_program_that_cannot_start_is_an_engine_failure(home, tmp_path, name, message):
    (tmp_path / "plain").touch()
    with pytest.raises(RunFailed, match=message) as raised:
        process.run([tmp_path / name], home=home, cwd=tmp_path, env={}, timeout=90)
    assert raised.value.failure.kind is FailureKind.ENGINE


OWNER = """
import os, sys
from pathlib import Path
from tfwatch.config.home import Home
from tfwatch.engine import process, scratch

home = Home(Path(sys.argv[1]))
with scratch.scratch(home) as folder:
    (folder / "plan").touch()
    body = "env -i sleep 600 & touch started; wait"
    process.run(["sh", "-c", body], home=home, cwd=Path(), env=os.environ, timeout=600)
"""


def test_only_what_a_killed_tfwatch_left_is_cleared(home, tmp_path):
    with subprocess.Popen([sys.executable, "-c", OWNER, home.root], cwd=tmp_path) as owner:
        try:
            eventually((tmp_path / "started").exists)
            started = psutil.Process(owner.pid).children(recursive=True)
            clear_abandoned(home)
            assert len(list(home.root.rglob("plan"))) == 1
            assert is_alive(started[0])
        finally:
            owner.kill()
    assert is_alive(started[0])
    clear_abandoned(home)
    eventually(lambda: not any(map(is_alive, started)))
    assert leftovers(home) == []


def is_alive(child):
    try:
        return child.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
