"""A real change is never hidden by the phantom that it rides on or follows."""

import msgspec
import pytest

from tests.alerts.helpers import take
from tests.findings.support import HOOK, failing, news, samples, silence, silenced, with_zone
from tests.support.plans import FOLLOWER, SOURCE, STAMP, change
from tfwatch.alerts import wording
from tfwatch.alerts.messages import Message
from tfwatch.storage import silences
from tfwatch.watch.queries.filters import Filters
from tfwatch.watch.queries.listing import Listings
from tfwatch.watch.queries.overview import overview

MIXED = with_zone("thing.stamp")
READER = change("thing.reader", before={"zone": 1}, after={"zone": 2})
WITH_READER = SOURCE + 'resource "thing" "reader" { zone = thing.stamp.zone }\n'


def rows(recorder, **filters):
    return [row.why for row in overview(recorder.watcher, Listings(), Filters(**filters), 1).listed.rows]


def test_the_row_names_what_rides_and_what_follows(recorder):
    recorder.plan(MIXED, with_zone("thing.follower"), READER, source=WITH_READER)
    reader = recorder.findings()["thing.reader"]
    assert (reader.verdict, reader.root) == ("pending", "thing.stamp")
    named = "zone, thing.follower.zone, replace thing.reader"
    assert rows(recorder, states=("pending",)) == [
        f"replace: timestamp() at main.tf:1 [also pending: {named}]"
    ]
    assert failing(recorder, "pending") == {"thing.stamp", "thing.follower", "thing.reader"}


def test_the_terminal_shows_a_real_follower_and_fails_on_it(recorder, cli):
    recorder.plan(MIXED, READER, source=WITH_READER)
    assert "[also pending: zone, replace thing.reader]" in cli("status").stdout
    assert "Also pending: zone, replace thing.reader" in cli("explain", "stamp").stdout
    assert "is not muted" in cli("silence", "add", "stamp", "--for", "1d").stderr
    cli("status", "--fail-on", "pending", code=3)


def test_a_phantom_alone_and_a_real_change_alone_are_not_marked(recorder):
    recorder.plan(STAMP, FOLLOWER, change("thing.db"))
    assert not any("also" in why for why in rows(recorder))
    assert failing(recorder, "pending") == {"thing.db"}


def test_a_message_names_them_without_the_keys_of_a_map(recorder):
    recorder.configure(notify=[HOOK])
    before, after = {"size": 1, "tags": {"ann": 1, "bob": 1}}, {"tags": {"ann": 2, "bob": 2}}
    recorder.plan(change("thing.stamp", "update", before, after, unknown=["size"]))
    (message,) = take(recorder)
    assert message["findings"][0]["real_changes"] == [
        {"address": "thing.stamp", "action": "update", "attribute": "tags", "verdict": "pending"}
    ]
    text = wording.body(msgspec.convert(message, Message), wording.Style(), 4000)
    assert "Also a real change, waiting to be applied: tags." in text


@pytest.mark.parametrize("joined", [(MIXED, FOLLOWER), (STAMP, with_zone("thing.follower"))])
def test_one_that_joins_is_news_once_to_those_who_ask_for_pending(recorder, joined):
    both = HOOK | {"name": "both", "verdicts": ["phantom", "pending"]}
    recorder.configure(notify=[HOOK, both, HOOK | {"name": "real", "verdicts": "pending"}])
    recorder.plan(STAMP, FOLLOWER)
    recorder.plan(*joined, times=3)
    recorder.plan(STAMP, FOLLOWER)
    assert news(recorder) == [("new", "thing.stamp")]
    assert news(recorder, "both") == [("new", "thing.stamp"), ("pending", "thing.stamp")]
    assert news(recorder, "real") == [("new", "thing.stamp" if MIXED in joined else "thing.follower")]


@pytest.mark.parametrize("attribute", [None, "size", "*"])
def test_the_phantoms_silence_waits_for_a_real_change_that_was_already_riding(recorder, attribute):
    recorder.plan(MIXED, FOLLOWER)
    (warning,) = silence(recorder, "stamp", attribute=attribute).warnings
    assert "a real change rides along: zone" in warning
    assert silenced(recorder) == set()
    recorder.plan(STAMP, FOLLOWER)
    assert silenced(recorder) == {"thing.stamp", "thing.follower"}


def test_nor_is_it_muted_by_a_stored_silence_that_lists_both(recorder):
    recorder.plan(MIXED)
    assert silence(recorder, "stamp").silences[0].attributes == ["size"]
    with recorder.database.writing() as session:
        silences.in_force(session, recorder.now)[0][0].attributes = ("size", "zone")
    assert silenced(recorder) == set()


def test_it_can_be_named_outright_but_a_real_follower_stays(recorder):
    recorder.plan(MIXED, FOLLOWER, READER, source=WITH_READER)
    silence(recorder, "stamp")
    warnings = silence(recorder, "stamp", attribute="zone").warnings
    assert warnings == ["thing.reader has a change of its own, and is not muted with its root."]
    assert silenced(recorder) == {"thing.stamp", "thing.follower"}
    spoken_for = [
        each.labels["address"] for each in samples(recorder, "tfwatch_finding_cascade") if each.value
    ]
    assert spoken_for == ["thing.follower"]
    assert silence(recorder, "reader").warnings == []
    assert failing(recorder, "any") == set()


def test_a_real_root_is_silenced_with_its_real_cascade(recorder):
    root = change("thing.stamp", before={"zone": 1}, after={"zone": 2})
    recorder.plan(root, READER, source=WITH_READER)
    silence(recorder, "stamp")
    assert silenced(recorder) == {"thing.stamp", "thing.reader"}
