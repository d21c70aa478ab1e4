"""What a SIGKILL leaves behind."""

import signal

import psutil

from tests.faults.kills import IN_A_MIGRATION, MOMENTS, kill_repeatedly
from tests.support.engines import hanging_engine
from tests.support.stacks import CLEAN, Stack
from tests.support.tools import eventually


def test_no_kill_leaves_half_a_run_a_wrong_streak_or_a_lost_alert(cli):
    outcome = kill_repeatedly(cli, 1 + 2 * len(MOMENTS))
    assert (outcome.torn, outcome.lost, outcome.unfounded) == ([], set(), set())
    assert outcome.landed == {IN_A_MIGRATION: 1} | dict.fromkeys(MOMENTS, 2)
    assert outcome.repeats > 0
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
