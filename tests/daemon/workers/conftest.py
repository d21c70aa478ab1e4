from contextlib import closing

import pytest

from tests.daemon.workers.fleet import KEY, Fleet
from tests.support.postgres import postgres


@pytest.fixture
def database_url(request):
    server = "own_server" if "own_server" in request.fixturenames else "postgresql"
    return request.getfixturevalue(server).new_database()


@pytest.fixture
def fleet(tmp_path, database_url, monkeypatch):
    monkeypatch.setenv("TFWATCH_KEY", KEY)
    with closing(Fleet(tmp_path, database_url)) as made:
        yield made


@pytest.fixture
def own_server():
    """For a test that stops it."""
    with postgres() as server:
        yield server
