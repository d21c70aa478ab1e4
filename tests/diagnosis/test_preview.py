"""What a patch may ignore."""

import pytest

from tests.diagnosis.support import NOW, Watcher, update
from tests.diagnosis.test_corpus import CORPUS, captures
from tests.plans.support import plan, snapshot
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.preview import Preview
from tfwatch.plans.capture import Capture


def preview(watcher, capture):
    return Preview(capture, watcher.memory, at=NOW, fingerprinter=Fingerprinter(watcher.key), recurrence=3)


@pytest.mark.parametrize(
    ("case", "address", "rival"),
    [
        ("pg-overlapping-grants", "postgresql_grant.write", "postgresql_grant.read"),
        ("aws-inline-rules-fight", "aws_security_group.api", None),
    ],
)
def test_only_the_side_of_a_fight_that_lacks_what_it_asks_for_is_losing(case, address, rival):
    watcher = Watcher()
    for _, capture in captures(CORPUS / case):
        found = watcher.capture(capture)
    assert found[address].verdict == "phantom"
    assert preview(watcher, capture).losing_to(Key(address)) == rival


@pytest.mark.parametrize(("told", "paths"), [(False, []), (True, [("value",)])])
def test_drift_may_be_ignored_only_once_it_is_a_proven_phantom(told, paths):
    watcher = Watcher().clean()
    for held in (3, 4, 5):
        watcher.see(change := update(held, 2, stored=2))
    assert watcher.see(change, told=told).cause == "contested"
    capture = Capture(plan(change), snapshot(watcher.source), watcher.serial)
    assert preview(watcher, capture).phantom_paths(Key("thing.a")) == paths


def test_a_list_that_the_api_returns_under_another_name_is_no_fight():
    watcher = Watcher()
    for _, capture in captures(CORPUS / "aws-instance-arguments"):
        watcher.capture(capture)
    judged = preview(watcher, capture)
    assert judged.judgements[Key("aws_instance.web")].case.track.drifted
    assert judged.losing_to(Key("aws_instance.web")) is None


def test_a_default_tag_is_ignored_in_both_maps_that_show_it():
    watcher = Watcher()
    for _, capture in captures(CORPUS / "aws-default-tags-clock"):
        watcher.capture(capture)
    paths = preview(watcher, capture).phantom_paths(Key("aws_sns_topic.builds"))
    assert paths == [("tags_all", "LastApplied"), ("tags", "LastApplied")]
