import threading

import pytest

from tests.support.stacks import Stack, provider_mirror
from tests.support.tools import tool
from tfwatch.engine.planner import Planner


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def planner(home, stop):
    return Planner(home, stop)


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path / "repo" / "stack", env=provider_mirror(tmp_path))


@pytest.fixture(params=["terraform", "tofu"])
def either(request, stack):
    """The stack, once for each engine."""
    stack.engine = tool(request.param)
    return stack
