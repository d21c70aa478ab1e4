import threading
from datetime import UTC, datetime

import pytest

from tests.support.stacks import write
from tfwatch.config.settings import Settings
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.discovery.resolve import resolve


@pytest.fixture
def top(tmp_path):
    (tmp_path / "infra").mkdir()
    return tmp_path / "infra"


@pytest.fixture
def estate_of(home):
    def resolve_settings(**settings):
        checkouts = Checkouts(home, threading.Event())
        return resolve(Settings.model_validate(settings), checkouts, fresh_since=datetime.now(UTC))

    return resolve_settings


@pytest.fixture
def search(top, estate_of):
    """Writes the files, and discovers them with one entry that has the given options."""

    def write_and_discover(files, **entry):
        return estate_of(discover=[{"path": write(top, files)} | entry])

    return write_and_discover
