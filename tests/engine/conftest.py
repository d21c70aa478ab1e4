import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.helpers import Gate
from tests.support.stacks import Stack, provider_mirror
from tests.support.tools import tool
from tfwatch.engine.planner import Planner


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def planner(home, stop):
    return Planner(home, stop, hidden=())


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path / "repo" / "stack", env=provider_mirror(tmp_path))


@pytest.fixture(params=["terraform", "tofu"])
def either(request, stack):
    """The stack, once for each engine."""
    stack.engine = tool(request.param)
    return stack


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def pool(stop):
    with ThreadPoolExecutor(5) as pool:
        yield pool
        stop.set()
