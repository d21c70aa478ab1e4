"""A reset changes findings with no run, and whatever remembers them must notice."""

import pytest

from tests.alerts.helpers import deliver, gist, take
from tests.findings.support import HOOK, firing, news
from tests.support.plans import STAMP, change
from tests.support.receivers import receiver
from tfwatch.storage import outbox
from tfwatch.watch.queries.filters import Filters
from tfwatch.watch.queries.listing import Listings
from tfwatch.watch.queries.overview import overview

DB = change("thing.db", "update")


@pytest.fixture
def prove(recorder):
    def run(serial):
        recorder.plan(DB, STAMP, serial=serial - 1)
        recorder.plan(DB, STAMP, serial=serial, after_apply=True)
        assert recorder.findings()["thing.db"].verdict == "phantom"

    return run


def test_the_overview_and_the_revision_follow_it(recorder, prove):
    def look():
        with recorder.database.reading() as session:
            revision = outbox.revision(session, recorder.now)
        return overview(recorder.watcher, listings, Filters(text="thing.db"), 1).listed.rows[
            0
        ].state, revision

    listings = Listings()
    prove(2)
    state, revision = look()
    recorder.service.reset("thing.db", None)
    assert (state, look()[0]) == ("phantom", "pending")
    assert look()[1] != revision


def test_it_takes_back_the_phantom_and_a_later_proof_is_news_again(recorder, prove, monkeypatch):
    monkeypatch.setattr("tfwatch.alerts.flushing.flush", lambda *_, **__: [])
    both = HOOK | {"name": "all", "verdicts": ["phantom", "pending"]}
    recorder.configure(notify=[HOOK | {"verdicts": "phantom"}, both])
    prove(2)
    take(recorder)
    take(recorder, "all")
    recorder.service.reset("thing.db", None)

    messages = take(recorder)
    assert gist(messages) == [("resolved", "thing.db")]
    assert messages[0]["findings"][0]["reset"]
    assert news(recorder, "all") == [("resolved", "thing.db"), ("new", "thing.db")]
    prove(3)
    assert (news(recorder), news(recorder, "all")) == ([("new", "thing.db")], [("phantom", "thing.db")])


def test_it_ends_only_that_alert_in_alertmanager(recorder, prove):
    with receiver() as peer:
        recorder.configure(notify=[{"type": "alertmanager", "urls": [peer.url]}])
        prove(2)
        deliver(recorder)
        recorder.service.reset("thing.db", None)
        deliver(recorder)
        assert firing(recorder, peer) == {"thing.stamp"}
