import threading
from datetime import UTC, datetime

import pytest

from tests.engine.git.servers import Upstream
from tfwatch.config.workspaces import Git, Place
from tfwatch.engine.git.checkouts import Checkouts


@pytest.fixture
def upstream(tmp_path):
    upstream = Upstream(tmp_path / "served" / "infra")
    upstream.commit({"app/main.tf": "one", "db/main.tf": "db"}, "Start")
    return upstream


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def checkouts(home, stop):
    return Checkouts(home, stop)


@pytest.fixture
def opened(checkouts, upstream):
    """Opens a path of `upstream`, fetching first unless told otherwise."""

    def open_place(path="app", since=None, **git):
        place = Place(git=Git(**{"url": str(upstream.path)} | git), path=path)
        return checkouts.open(place, fresh_since=since or datetime.now(UTC))

    return open_place


@pytest.fixture
def visit(opened):
    def visit_place(*args, **options):
        with opened(*args, **options) as tree:
            return tree

    return visit_place
