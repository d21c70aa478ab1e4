"""Drift is a fact beside the verdict."""

import pytest

from tests.alerts.helpers import take
from tests.findings.support import HOOK, failing, news, samples, silence, silenced, with_zone
from tests.support.plans import STAMP, change
from tfwatch.diagnosis.model import Blame, Cause, Verdict
from tfwatch.watch import phrases

PORTS = change("thing.ports", "update")
PHANTOM = Blame(("size",), "is new", Verdict.PHANTOM, Cause.VOLATILE_VALUE)
DRIFT = {"verdict": Verdict.DRIFT, "cause": Cause.EXTERNAL_CHANGE}


def riding(verdict=Verdict.DRIFT):
    zone = Blame(("zone",), "differs", verdict, Cause.EXTERNAL_CHANGE, drifted=True)
    return {"blames": (PHANTOM, zone), "drifted": True, "outside_edits": 1}


@pytest.mark.parametrize(
    ("verdict", "mark"), [(Verdict.DRIFT, "[also drift: zone]"), (Verdict.SUSPECTED, "[also drift]")]
)
def test_drift_on_a_silenced_phantom_counts_everywhere(recorder, plan_as, verdict, mark):
    recorder.configure(notify=[HOOK | {"verdicts": "drift"}])
    recorder.plan(STAMP)
    silence(recorder, "stamp", attribute="*")
    plan_as(with_zone("thing.stamp"), **riding(verdict))

    assert phrases.why(recorder.findings()["thing.stamp"]).endswith(mark)
    assert (failing(recorder, "drift"), failing(recorder, "pending")) == ({"thing.stamp"}, set())
    (item,) = take(recorder)[0]["findings"]
    assert (item["verdict"], item["drifted"]) == ("phantom", True)
    assert [each.value for each in samples(recorder, "tfwatch_finding_drifted")] == [1]
    assert [each.labels["verdict"] for each in samples(recorder, "tfwatch_finding_info")] == ["phantom"]


def test_the_metric_waits_for_a_second_plan(recorder, plan_as):
    values = []
    for _ in range(2):
        plan_as(PORTS, **DRIFT, drifted=True)
        values += [each.value for each in samples(recorder, "tfwatch_finding_drifted")]
    assert values == [0, 1]


def test_each_edit_by_hand_is_announced_once(recorder, plan_as):
    recorder.configure(notify=[HOOK])
    for edits in (1, 1, 1, 2, 2, 2):
        plan_as(PORTS, **DRIFT, drifted=True, outside_edits=edits)
    assert news(recorder) == [("new", "thing.ports"), ("drift", "thing.ports")]


def test_drift_that_joins_a_phantom_is_news_to_those_who_ask_for_drift(recorder, plan_as):
    recorder.configure(notify=[HOOK, HOOK | {"name": "phantoms", "verdicts": "phantom"}])
    recorder.plan(STAMP)
    plan_as(with_zone("thing.stamp"), **riding())
    assert news(recorder) == [("new", "thing.stamp"), ("drift", "thing.stamp")]
    assert news(recorder, "phantoms") == [("new", "thing.stamp")]


def test_drift_that_was_stored_without_a_count_is_drift_and_its_next_edit_is_news(recorder, plan_as):
    recorder.configure(notify=[HOOK])
    for _ in range(2):
        plan_as(PORTS, **DRIFT, drifted=False, outside_edits=0)
    assert recorder.findings()["thing.ports"].drifted
    plan_as(PORTS, **DRIFT, drifted=True, outside_edits=1)
    assert news(recorder) == [("new", "thing.ports"), ("drift", "thing.ports")]


@pytest.mark.parametrize("verdict", [Verdict.DRIFT, Verdict.SUSPECTED])
def test_a_finding_that_is_itself_the_drift_can_be_silenced(recorder, plan_as, verdict):
    blame = Blame(("size",), "differs", verdict, drifted=True)
    plan_as(PORTS, verdict=verdict, blames=(blame,), drifted=True)
    silence(recorder, "ports")
    assert silenced(recorder) == {"thing.ports"}
