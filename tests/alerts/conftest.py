import pytest

from tests.support.receivers import receiver


@pytest.fixture
def hook():
    with receiver() as listening:
        yield listening


@pytest.fixture
def other_hook():
    with receiver() as listening:
        yield listening
