"""Whatever a release offered is still offered."""

import re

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


@pytest.mark.parametrize("file", sorted(HERE.glob("*/routes.yaml")), ids=lambda file: file.parent.name)
def test_an_answer_gains_no_value_that_a_released_client_would_refuse(file, offered):
    answers = {place: pinned for place, pinned in read_pins(file).items() if re.search(r" 2\d\d\b", place)}
    gains = {place: gained(pinned, offered["routes"][place]) for place, pinned in answers.items()}
    assert {place: words for place, words in gains.items() if words} == {}


def gained(pinned, words):
    """The new values of keys that had a fixed set of them."""
    fixed = {word.partition("=")[0] for word in pinned if "=" in word}
    return {word for word in words - pinned if re.split("[=:]", word)[0] in fixed}
