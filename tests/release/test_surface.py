"""Whatever a release offered is still offered."""

import pytest

from tests.release.pins import HERE, read_pins
from tests.release.surface import observe


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    return observe(tmp_path_factory.mktemp("release"))


def lost(pinned, words):
    """A key that was pinned with no type, because it was null, may have any."""
    return pinned - words - {word.partition(":")[0] for word in words}


@pytest.mark.parametrize("file", sorted(HERE.glob("*/*.yaml")), ids=lambda file: str(file.relative_to(HERE)))
def test_nothing_is_taken_away(file, offered):
    today = offered[file.stem]
    losses = {place: lost(pinned, today[place]) for place, pinned in read_pins(file).items()}
    assert {place: words for place, words in losses.items() if words} == {}
