"""Kill the daemon at 50 seeded points, and look at what is left each time."""

import itertools
import multiprocessing
import os
import random
import signal
import socket
import sqlite3
import threading
from contextlib import closing

import psutil
from sqlalchemy import Engine, event

from tests.support.engines import hanging_engine
from tests.support.receivers import receiver
from tests.support.stacks import CLEAN, Stack
from tests.support.tools import eventually, tool
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.daemon.serve import serve_until_signalled
from tfwatch.watch.watcher import Watcher

KILLS = 50
# A fork of a process that has imported everything starts in a fraction of the time.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "alembic.command", "tfwatch.diagnosis.outcomes"])

NOT_WHOLE = """
SELECT name FROM workspace WHERE last_seq != (SELECT count(*) FROM run WHERE workspace_id = workspace.id)
UNION SELECT address FROM finding WHERE (SELECT count(*) FROM span WHERE finding_id = finding.id) != 1
UNION SELECT address FROM finding WHERE diagnosis ->> 'streak' != (
  SELECT count(*) FROM run
  WHERE workspace_id = finding.workspace_id AND seq >= first_seq AND result != 'failed'
)
"""


def serve_until_killed(folder, environ, statements, seconds):
    """It dies at that many SQL statements or after that long, whichever comes first."""
    os.environ.update(environ)
    counter = itertools.count(1)

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    event.listen(Engine, "after_cursor_execute", lambda *_: next(counter) == statements and die())
    threading.Timer(seconds, die).start()
    watcher = Watcher.open(load_config(folder / "tfwatch.yaml"), Home(folder / "home"))
    serve_until_signalled(watcher, socket.create_server(("127.0.0.1", 0)))


def assert_whole(file):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'workspace'").fetchone():
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
            assert database.execute(NOT_WHOLE).fetchall() == []


def test_no_kill_leaves_half_a_run_a_wrong_streak_or_a_lost_alert(cli, tmp_path):
    stack, dice = Stack(tmp_path / "stack").write(CLEAN).apply(), random.Random(2026)
    with receiver() as hook:
        cli.configure(
            workspaces=[{"name": "w", "path": "stack", "schedule": "1s", "engine": tool("terraform")}],
            notify=[{"type": "webhook", "url": hook.url, "verdicts": ["pending"]}],
        )
        for number in range(KILLS):
            stack.write(CLEAN, **{f"r{number}.tf": f'resource "terraform_data" "new_{number}_" {{}}'})
            # Mostly among the statements, and otherwise by the clock, which tends to fall in a plan.
            point = (dice.randint(1, 120), 60) if number % 4 else (None, dice.uniform(0.1, 1.2))
            daemon = FORKS.Process(target=serve_until_killed, args=(tmp_path, dict(os.environ), *point))
            daemon.start()
            daemon.join()
            assert daemon.exitcode == -signal.SIGKILL
            assert_whole(cli.home / "tfwatch.db")
        assert len(cli.json("runs")["runs"]) >= 5

        with cli.start("serve"):
            expected = [f"terraform_data.new_{number}_" for number in range(KILLS)]
            eventually(lambda: all(address in str(hook.messages) for address in expected), timeout=180)
    assert_whole(cli.home / "tfwatch.db")
    assert list((cli.home / "scratch").iterdir()) == []


def test_the_next_start_ends_the_plan_that_a_killed_daemon_left_running(cli, tmp_path):
    Stack(tmp_path / "stack").write(CLEAN)
    engine = hanging_engine(tmp_path)
    cli.configure(workspaces=[{"name": "w", "path": "stack", "engine": engine.path}])
    with cli.start("serve") as daemon:
        orphan = psutil.Process(eventually(engine.started)[0])
        daemon.stop(signal.SIGKILL)
    assert orphan.is_running()
    assert list((cli.home / "scratch").iterdir())

    cli.configure()
    with cli.start("serve"):
        eventually(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)
    assert list((cli.home / "scratch").iterdir()) == []
