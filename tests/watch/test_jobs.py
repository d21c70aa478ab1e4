import threading
from datetime import timedelta

import pytest

from tests.support.stacks import CLEAN, write
from tests.support.tools import tool
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.runs.jobs import Job, run_job


@pytest.fixture
def run(recorder, tmp_path):
    recorder.plan()
    write(tmp_path, {"main.tf": CLEAN})

    def run(due=None, **options):
        recorder.now += timedelta(seconds=1)
        workspace = Workspace(
            **{"name": "prod", "path": tmp_path, "engine": str(tool("terraform"))} | options
        )
        job, stop = Job("prod", due or recorder.now), threading.Event()
        return run_job(recorder.watcher, workspace, job, Checkouts(recorder.home, stop), stop)

    return run


def test_a_job_that_another_run_has_served_is_skipped(run, recorder):
    assert run(due=recorder.now) is None
    assert recorder.service.status().workspaces[0].next_run > recorder.now


def test_a_transient_failure_is_retried_with_backoff_and_then_left_to_the_schedule(run, recorder, tmp_path):
    killed = write(tmp_path, {"killed": "#!/bin/sh\nkill -9 $$\n"}) / "killed"
    killed.chmod(0o755)
    waits = []
    for _ in range(5):
        retry_at = run(engine=str(killed), schedule="@yearly").retry_at
        waits.append(retry_at and (retry_at - recorder.now).seconds)
    assert waits == [10, 40, 160, 640, None]


def test_a_lasting_failure_is_not_retried(run, tmp_path):
    write(tmp_path, {"main.tf": "{"})
    done = run()
    assert (done.run.error_kind, done.retry_at) == ("syntax", None)
