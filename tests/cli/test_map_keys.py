"""A map's key reads as it was written, and as one key."""

import httpx
import pytest

from tests.daemon.http.pages.site import served
from tests.support.plans import change

KEYS = {"環境": 1, "example.com/team": 1}


@pytest.fixture
def relabelled(recorder):
    recorder.plan(change("thing.a", "update", {"labels": KEYS}, {"labels": dict.fromkeys(KEYS, 2)}), times=2)
    return recorder


def test_in_the_terminal_and_on_a_page(relabelled, cli):
    with served(relabelled) as url:
        page = httpx.get(f"{url}/findings/1", timeout=90).text.replace("&#34;", '"')

    for text in (cli("explain", "thing.a").stdout, page):
        assert 'labels["環境"]' in text
        assert 'labels["example.com/team"]' in text
        assert "\\u" not in text
        assert "labels.example" not in text


@pytest.mark.parametrize("attribute", ['labels["example.com/team"]', "labels.example.com/team"])
def test_a_rule_may_quote_a_key_or_not(relabelled, attribute):
    rules = [{"address": "thing.a", "attribute": each} for each in (attribute, 'labels["環境"]')]

    relabelled.configure(ignore=rules[:1])
    assert not relabelled.findings()["thing.a"].silenced
    relabelled.configure(ignore=rules)
    assert relabelled.findings()["thing.a"].silenced
