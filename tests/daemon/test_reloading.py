"""What may, and what may not, take a workspace off the list."""

import threading
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.daemon.http.harness import HeldQueue
from tfwatch.config.loader import load_config
from tfwatch.daemon import neighbours
from tfwatch.daemon.live import Live
from tfwatch.daemon.scheduler import Scheduler
from tfwatch.daemon.upkeep import Upkeep


class Daemon:
    """With a config of its own, which lists one workspace."""

    def __init__(self, watcher, name):
        self.file = watcher.home.folder() / f"{name}.yaml"
        self.file.write_text(f"workspaces: [{{name: {name}}}]")
        self.live = Live(replace(watcher, config=load_config(self.file)), threading.Event())
        queue = HeldQueue()
        self.scheduler = Scheduler(queue.put, watcher.now)
        self.upkeep = Upkeep(self.live, self.scheduler, queue)

    def reload(self):
        self.live.reload_wanted = True
        self.upkeep.tick()


@pytest.fixture
def daemons(recorder):
    one, two = Daemon(recorder.watcher, "one"), Daemon(recorder.watcher, "two")
    with closing(one.scheduler), closing(two.scheduler):
        yield one, two


def watched(recorder):
    return {workspace.name for workspace in recorder.service.status().workspaces}


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff", "# Rendered by a template.\n", "---\n"])
def test_an_empty_file_is_a_refused_reload(daemons, recorder, text):
    one, _ = daemons
    one.reload()
    one.file.write_text(text)
    one.reload()
    assert (one.live.reload_succeeded, watched(recorder)) == (False, {"one"})

    one.file.write_text("{}")
    one.reload()
    assert (one.live.reload_succeeded, watched(recorder)) == (True, set())


def test_a_neighbours_workspaces_stay_until_it_has_been_away_for_long(daemons, recorder, monkeypatch):
    one, two = daemons
    two.reload()
    one.reload()
    assert watched(recorder) == {"one", "two"}, "it may only be restarting"

    monkeypatch.setattr(neighbours, "GONE_AFTER", timedelta())
    with neighbours.announced(two.live.watcher):
        one.reload()
        assert watched(recorder) == {"one", "two"}
    one.reload()
    assert watched(recorder) == {"one"}


def test_a_config_that_was_moved_leaves_no_workspace_behind(daemons, recorder):
    one, two = daemons
    two.reload()
    two.file.unlink()
    one.reload()
    assert watched(recorder) == {"one"}
