from datetime import timedelta

import pytest

from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.watch.errors import AmbiguousError, NotFoundError
from tfwatch.watch.requests import SilenceRequest

SIZE = change("thing.a", "update")
SIZE_AND_NAME = change("thing.a", "update", {"size": 1, "name": "x"}, {"size": 2, "name": "y"})


def tags(**after):
    before = {"Owner": "a", "Seen": "a"}
    return change("thing.a[0]", "update", {"tags": before}, {"tags": before | after})


def silence(recorder, resource="thing.a", **request):
    return recorder.service.add_silence(SilenceRequest(resource=resource, seconds=86_400, **request)).silences


def silenced(recorder):
    return {address for address, finding in recorder.findings().items() if finding.silenced}


@pytest.mark.both_databases
def test_a_silence_mutes_a_finding_and_its_cascade_until_it_expires(recorder):
    recorder.plan(STAMP, FOLLOWER, SIZE)
    (added,) = silence(recorder, "stamp", reason="known", author="ops")
    assert (added.workspace, added.reason, added.author) == ("prod", "known", "ops")
    recorder.plan(STAMP, FOLLOWER, SIZE)
    assert silenced(recorder) == {"thing.stamp", "thing.follower"}
    assert recorder.findings()["thing.stamp"].streak == 2
    recorder.now += timedelta(days=1)
    assert (silenced(recorder), recorder.service.silences(None).silences) == (set(), [])


@pytest.mark.parametrize("later", [SIZE_AND_NAME, change("thing.a", "replace"), change("thing.a", "delete")])
@pytest.mark.parametrize("attribute", [None, "size"])
def test_a_new_action_or_attribute_is_not_muted(recorder, later, attribute):
    recorder.plan(SIZE)
    silence(recorder, attribute=attribute)
    assert silenced(recorder) == {"thing.a"}
    recorder.plan(later)
    assert silenced(recorder) == set()


def test_a_change_of_its_own_is_not_hidden_in_a_cascade(recorder):
    resized = change("thing.follower", before={"size": 1, "zone": 1}, after={"zone": 2}, unknown=["size"])
    recorder.plan(STAMP, resized)
    silence(recorder, "stamp")
    assert silenced(recorder) == {"thing.stamp"}


def test_a_silence_belongs_to_one_workspace(recorder):
    recorder.plan(SIZE)
    recorder.plan(SIZE, workspace="dev")
    with pytest.raises(AmbiguousError, match="dev, prod"):
        silence(recorder)
    silence(recorder, workspace="dev")
    assert {f.workspace: f.silenced for f in recorder.service.status().findings} == {
        "dev": True,
        "prod": False,
    }


@pytest.mark.parametrize("request_", [{"resource": "other.*"}, {"attribute": "name"}, {"workspace": "dev"}])
def test_a_pattern_that_matches_nothing_is_an_error(recorder, request_):
    recorder.plan(SIZE)
    with pytest.raises(NotFoundError):
        silence(recorder, **request_)


def test_a_silence_can_be_removed_once(recorder):
    recorder.plan(SIZE)
    (added,) = silence(recorder)
    recorder.service.remove_silence(added.id)
    assert silenced(recorder) == set()
    with pytest.raises(NotFoundError):
        recorder.service.remove_silence(added.id)


@pytest.mark.parametrize(
    ("rule", "planned", "hidden"),
    [
        ({"address": "thing.a"}, tags(Seen="b"), True),
        ({"address": "thing.*", "workspace": "dev"}, SIZE, False),
        ({"address": "*", "attribute": "tags"}, tags(Seen="b", Owner="b"), True),
        ({"address": "*", "attribute": "tags.S*"}, tags(Seen="b"), True),
        ({"address": "*", "attribute": "tags.Seen"}, tags(Seen="b", Owner="b"), False),
        ({"address": "*", "attribute": "size"}, SIZE_AND_NAME, False),
        ({"address": "*", "attribute": "*"}, change("thing.a", "delete"), False),
    ],
)
def test_an_ignore_rule_hides_only_what_it_names(recorder, rule, planned, hidden):
    recorder.configure(ignore=[rule])
    recorder.plan(planned)
    assert bool(silenced(recorder)) is hidden
