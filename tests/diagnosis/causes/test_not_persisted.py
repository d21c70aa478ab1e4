import pytest

from tests.diagnosis.support import Watcher, answer, replace, update
from tests.plans.support import entry

GONE = entry("thing.a", "create", None, {"value": 1}, stored={"id": "1", "value": 1})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (update("a" * 40, "#!/bin/sh"), "not_persisted"),
        (update("a" * 32, "b" * 64), "not_persisted"),
        (update("a" * 64, "b" * 64), "config_change"),
        (update("****", "hunter"), "not_persisted"),
        (update("8.0.35", "8.0"), "not_persisted"),
        (update("8.0.35", "8.1"), "config_change"),
        (update("arn:aws:lambda:r:1:function:f", "arn:aws:lambda:r:1:function:f:live"), "not_persisted"),
        (update('{"a": 1, "b": {"c": 2, "d": 3}}', '{"a": 1, "b": {"c": 2}}'), "not_persisted"),
        (update('{"a": 1, "b": 2}', '{"a": 2}'), "config_change"),
        (update('{"a": [1, 2]}', '{"a": [1]}'), "config_change"),
        (
            entry("thing.a", "update", {"role_id": "/teams/1/roles/reader"}, {"role_id": "/roles/reader"}),
            "not_persisted",
        ),
        (
            entry("thing.a", "update", {"role_id": "/roles/proofreader"}, {"role_id": "reader"}),
            "config_change",
        ),
        (entry("thing.a", "update", {"image": "mirror/nginx"}, {"image": "nginx"}), "config_change"),
        (replace(None, "set"), "not_persisted"),
        (replace({"a": "1"}, {"a": "1", "b": "set"}), "config_change"),
        (replace([{"a": "1", "b": None}], [{"a": "1", "b": "set"}]), "not_persisted"),
        (update(None, "set"), "config_change"),
    ],
)
def test_the_state_holds_a_stand_in_or_nothing(change, cause):
    assert Watcher().see(change).cause == cause
    assert answer(Watcher().clean().edit().see(change)) == "pending config_change"


def test_an_object_that_no_plan_has_found_alive_is_suspected_once_it_outlives_an_apply():
    watcher = Watcher()
    assert answer(watcher.see(GONE, times=5)) == "drift external_change"
    assert answer(watcher.apply().see(GONE)) == "suspected not_persisted"


def test_an_object_that_was_seen_alive_has_drifted():
    assert answer(Watcher().clean().see(GONE, times=5)) == "drift external_change"
