from contextlib import ExitStack

import pytest

from tests.daemon.http.harness import served
from tests.daemon.http.signin.people import Daemon
from tests.support.oidc import scripted_provider


@pytest.fixture
def provider():
    with scripted_provider() as started:
        yield started


@pytest.fixture
def start(recorder, provider):
    """Each call starts another daemon on the same history."""
    with ExitStack() as stack:

        def another(**settings):
            daemon = Daemon(stack.enter_context(served(recorder)), provider, stack)
            daemon.configure(**settings)
            return daemon

        yield another


@pytest.fixture
def daemon(start):
    return start()
