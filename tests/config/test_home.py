"""The home's locks."""

import fcntl
import threading

import pytest

from tfwatch.config.errors import Stopped
from tfwatch.config.home import AT_ONCE


def test_a_lock_that_is_removed_as_it_is_taken_still_has_one_holder(home, monkeypatch):
    flock = fcntl.flock

    def just_after_a_removal(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        home.remove_lock("clone")
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", just_after_a_removal)
    with home.lock("clone", threading.Event()), pytest.raises(Stopped), home.lock("clone", AT_ONCE):
        pass
