"""What planning again shows, and when it is asked for."""

from datetime import timedelta

import pytest

from tests.diagnosis.support import NOW, Watcher, answer, block, replace, update
from tests.plans.support import entry, plan
from tfwatch.diagnosis.context import key_of
from tfwatch.diagnosis.evidence import Evidence, Replan
from tfwatch.plans.capture import Commit

SOURCE = 'data "external" "build" {}\n' + block("value = data.external.build.result")


def reading(target):
    return replace("0", target), entry("data.external.build", "no-op", {"result": target})


def replans(*changes_at):
    made = [(seconds, plan(change).changes[0]) for seconds, change in changes_at]
    return Evidence(
        replans=[Replan(NOW + timedelta(seconds=s), {key_of(change): change}) for s, change in made]
    )


def targets(*at):
    return replans(*((seconds, replace("0", target)) for seconds, target in at))


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        (targets((3, "b"), (6, "c")), "phantom volatile_value"),
        (targets((200, "b"), (203, "c"), (206, "d")), "phantom volatile_value"),
        (targets((20, "b"), (40, "c")), "suspected volatile_value"),
        (targets((3, "b"), (6, "b")), "pending config_change"),
        (targets((3, "b"), (6, "a")), "pending config_change"),
        (targets((3, "b")), "pending config_change"),
        (targets(), "pending config_change"),
    ],
)
def test_three_targets_within_30_seconds_are_proof(again, expected):
    watcher = Watcher(SOURCE)
    assert answer(watcher.see(*reading("a"), evidence=again)) == expected
    assert not watcher.report.questions.replan


def test_the_proof_stands_until_the_target_repeats_or_the_revision_changes():
    def proven():
        watcher = Watcher(SOURCE)
        found = watcher.see(*reading("a"), evidence=targets((3, "b"), (6, "c")), commit=Commit("a", ""))
        assert found.summary == "data.external.build was new in three plans, seconds apart"
        assert watcher.see(*reading("d"), commit=Commit("a", "")).verdict == "phantom"
        return watcher

    assert proven().see(*reading("d"), commit=Commit("a", "")).verdict == "pending"
    watcher = proven()
    assert watcher.see(*reading("e"), commit=Commit("b", "")).verdict != "phantom"
    assert watcher.report.questions.replan


@pytest.mark.parametrize(
    ("later", "expected"), [((88, 87), "suspected decaying_value"), ((88, 88), "drift external_change")]
)
def test_a_number_that_falls_each_time_is_a_sign(later, expected):
    again = replans(*((3 * n, update(held, 90, stored=90)) for n, held in enumerate(later, 1)))
    assert answer(Watcher().see(update(89, 90, stored=90), evidence=again)) == expected


@pytest.mark.parametrize(
    ("source", "planned", "options", "asked"),
    [
        (SOURCE, reading("a"), {}, True),
        (None, [update(89, 90, stored=90)], {}, True),
        (None, [update("x", "y", stored="y")], {}, False),
        (None, [update(1, 2)], {}, False),
        (None, [update(1, 2)], {"computed_inputs": True}, True),
        (block("value = 2"), [update(1, 2)], {"computed_inputs": True}, False),
    ],
)
def test_only_a_lookup_an_input_or_a_drifted_number_is_planned_again(source, planned, options, asked):
    watcher = Watcher(source, **options)
    watcher.see(*planned)
    assert bool(watcher.report.questions.replan) == asked


@pytest.mark.parametrize(("image", "real"), [("app:1", []), ("app:2", [("value", 0)])])
def test_a_real_edit_beside_a_member_that_is_new_each_time_is_shown(image, real):
    def listing(time):
        return replace(["app:1", "0"], [image, time])

    watcher = Watcher(
        SOURCE.replace("data.external.build.result", f'["{image}", data.external.build.result]')
    )
    again = replans((3, listing("b")), (6, listing("c")))
    found = watcher.see(listing("a"), reading("a")[1], evidence=again)
    assert (found.verdict, [blame.path for blame in found.real_changes]) == ("phantom", real)
