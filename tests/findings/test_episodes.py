"""A finding is one episode."""

import httpx
import pytest

from tests.alerts.helpers import deliver, gist, take
from tests.daemon.http.pages.site import served
from tests.findings.support import HOOK, firing, silence, silenced
from tests.support.plans import FOLLOWER, SOURCE, STAMP, change
from tests.support.receivers import receiver
from tfwatch.watch import phrases
from tfwatch.watch.queries.explain import explain_finding

CURED = change("thing.stamp")
CURED_SOURCE = SOURCE.replace("timestamp()", "2")
DB = change("thing.db")


@pytest.fixture
def cure(recorder):
    recorder.configure(notify=[HOOK])
    recorder.plan(STAMP, FOLLOWER, times=4)
    return lambda: recorder.plan(CURED, FOLLOWER, source=CURED_SOURCE)


@pytest.mark.both_databases
def test_the_old_finding_is_resolved_as_it_stood(recorder, cure):
    before = recorder.service.explain("stamp", None)
    cure()
    recorder.plan()

    old, new = explain_finding(recorder.watcher, before.finding.id), recorder.service.explain("stamp", None)
    assert (old.finding.superseded_by, new.finding.supersedes) == (new.finding.id, old.finding.id)
    assert (new.superseded.finding, new.superseded.cascade) == (old.finding, old.cascade)
    assert (old.finding.verdict, old.finding.evidence) == ("phantom", before.finding.evidence)
    assert [(each.id, each.verdict) for each in old.cascade] == [(before.cascade[0].id, "phantom")]
    assert [each.verdict for each in new.cascade] == ["pending"]
    assert explain_finding(recorder.watcher, old.cascade[0].id).root.id == old.finding.id
    assert phrases.record(old, recorder.now) == "Replaced in 4 of 4 plans since Mar 02."
    assert phrases.record(new, recorder.now) == "Replaced in 1 of 1 plan since Mar 02."
    spans = recorder.service.history("stamp", None, None).spans
    assert [(span.action, span.runs) for span in spans] == [("none", 1), ("replace", 1), ("replace", 4)]


def test_explain_and_the_pages_lead_from_one_episode_to_the_other(recorder, cure, cli):
    cure()
    now, earlier = cli("explain", "stamp").stdout.split("\n\n")
    assert "in 1 of 1 plan" in now
    assert "as finding 1: replace: timestamp() at main.tf:1" in earlier
    assert "in 4 of 4 plans" in earlier
    assert "Also replaces: thing.follower" in earlier
    recorder.configure(retention="36000d")
    with served(recorder) as url:
        old, new = (httpx.get(f"{url}/findings/{each}").raise_for_status().text for each in (1, 3))
    assert '<a href="../findings/3">finding 3</a> took over' in old
    assert 'href="../findings/2"' in old
    assert 'took over from <a href="../findings/1">' in new


def test_a_resolved_finding_keeps_the_cascade_of_its_own_time(recorder):
    recorder.plan(STAMP, FOLLOWER)
    recorder.plan()
    recorder.plan(STAMP)
    recorder.plan()
    recorder.plan(STAMP, FOLLOWER)
    cascades = [[each.id for each in explain_finding(recorder.watcher, root).cascade] for root in (1, 3, 4)]
    assert cascades == [[2], [], [5]]


def test_the_successor_is_announced_in_the_same_run(recorder, cure):
    take(recorder)
    cure()
    messages = take(recorder)
    assert gist(messages) == [("resolved", "thing.stamp"), ("new", "thing.stamp")]
    old, new = (message["findings"][0] for message in messages)
    assert (old["verdict"], old["superseded_by"], old["supersedes"]) == ("phantom", new["id"], None)
    assert (new["verdict"], new["supersedes"], new["superseded_by"]) == ("pending", old["id"], None)


def test_an_alert_goes_on_through_a_successor(recorder, cure):
    with receiver() as peer:
        recorder.configure(notify=[{"type": "alertmanager", "urls": [peer.url], "verdicts": "phantom"}])
        deliver(recorder)
        for step in (cure, cure):
            step()
            deliver(recorder)
            assert firing(recorder, peer) == {"thing.stamp"}


def test_a_silence_ends_with_its_episode_and_an_ignore_rule_does_not(recorder, cure):
    silence(recorder, "stamp")
    cure()
    assert (silenced(recorder), recorder.service.silences(None).silences) == (set(), [])
    recorder.configure(ignore=[{"address": "thing.stamp", "attribute": "size"}])
    recorder.plan(STAMP, FOLLOWER)
    assert recorder.findings()["thing.stamp"].supersedes == 3
    assert silenced(recorder) == {"thing.stamp", "thing.follower"}


def test_a_silence_outlasts_failed_and_partial_plans_but_not_a_resolution(recorder):
    recorder.plan(STAMP)
    silence(recorder, "stamp")
    recorder.fail()
    recorder.plan(partial=True)
    assert silenced(recorder) == {"thing.stamp"}
    recorder.plan()
    recorder.plan(CURED)
    assert silenced(recorder) == set()


def test_a_silence_moves_with_its_finding(recorder):
    recorder.plan(DB)
    silence(recorder, "db")
    recorder.plan(change("thing.main", previous_address="thing.db"))
    assert silenced(recorder) == {"thing.main"}


def test_a_deposed_object_keeps_only_its_own_silence(recorder):
    deposed = change("thing.db", "delete", deposed="00ab")
    recorder.plan(DB, deposed)
    silence(recorder, "db")
    recorder.plan(deposed)
    assert [each.action for each in recorder.service.silences(None).silences] == ["delete"]


def test_a_partial_plan_can_begin_an_episode(recorder, plan_as):
    recorder.plan(STAMP, DB)
    plan_as(CURED, supersedes=True, partial=True)
    assert [(f.address, f.supersedes) for f in recorder.service.status().findings] == [
        ("thing.db", None),
        ("thing.stamp", 1),
    ]
