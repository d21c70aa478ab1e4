"""What git history adds to a verdict, and when it is asked for."""

import pytest

from tests.diagnosis.support import NOW, Watcher, answer, replace, update
from tfwatch.diagnosis.evidence import Evidence
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Commit
from tfwatch.plans.history import Edit, Lacking, ValueHistory

HEAD, NEXT = Commit("f" * 40, "Fix typo in README"), Commit("e" * 40, "Tidy")
SHRINK, LATER = (
    Edit("4f2a91c" + "0" * 33, "Shrink the db", "tests", NOW),
    Edit("a" * 40, "Tag it", "tests", NOW),
)


def history(**facts):
    return {
        "commit": HEAD,
        "evidence": Evidence(history={Key("thing.a"): {("value",): ValueHistory(SHRINK, **facts)}}),
    }


@pytest.mark.parametrize(
    ("change", "facts", "expected", "began_with_it"),
    [
        (update(168, 720), {}, "pending config_change", True),
        (update("a", "A"), {}, "pending config_change", True),
        (update(168, 720), {"later_other_edits": 1}, "pending config_change", True),
        (update(168, 720), {"later_other_edits": 2}, "suspected not_persisted", True),
        (update(168, 720), {"later_own_edit": LATER}, "suspected not_persisted", True),
        (update(168, 720), {"since_added": True}, "suspected not_persisted", True),
        (update("a", "A"), {"since_added": True}, "suspected equivalent_value", True),
        (
            update(168, 720),
            {"since_added": True, "lacking": Lacking.SHALLOW_CLONE},
            "pending config_change",
            False,
        ),
        (
            update(168, 720),
            {"later_own_edit": LATER, "lacking": Lacking.WALK_LIMIT},
            "suspected not_persisted",
            False,
        ),
        (update("a", "A"), {"lacking": Lacking.OUTSIDE_INPUT}, "suspected equivalent_value", False),
        (update(168, 720, stored=720), {"since_added": True}, "drift external_change", False),
    ],
)
def test_the_first_row_that_fits_decides(change, facts, expected, began_with_it):
    watcher = Watcher()
    for found in (watcher.see(change, **history(**facts)), watcher.see(change, commit=NEXT, times=3)):
        assert (answer(found), found.commit, found.began_with_commit) == (expected, SHRINK, began_with_it)


def test_the_summary_names_the_commit():
    waiting = Watcher().see(update("15", "16"), **history())
    assert waiting.summary == 'value, edited in 4f2a91c "Shrink the db" and not applied'
    capped = Watcher().see(update(168, 720), **history(since_added=True))
    assert capped.summary == "value has been 720 since 4f2a91c, and the state holds 168"


def test_the_onset_is_the_edit_and_not_the_newest_commit():
    watcher = Watcher()
    watcher.see(commit=NEXT)
    assert (
        watcher.edit().see(update(80, 20), **history()).onset[0]
        == 'Began with commit 4f2a91c "Shrink the db".'
    )


def test_what_was_lacking_is_said():
    found = Watcher().see(update(1, 2), **history(lacking=Lacking.SHALLOW_CLONE, provider_then="5.1.0"))
    assert "the clone lacks older commits" in found.evidence[1]
    assert "version 5.1.0 of its provider" in found.evidence[2]


def test_history_is_not_half_a_proof():
    watcher = Watcher()
    watcher.see(replace(168, 720), **history(since_added=True))
    assert watcher.apply().see(replace(168, 720, id="2"), commit=HEAD).verdict == "suspected"


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, "suspected"),
        ({"lacking": Lacking.SHALLOW_CLONE}, "suspected"),
        ({"later_own_edit": LATER}, "phantom"),
    ],
)
def test_an_apply_of_an_unknown_commit_proves_only_what_is_known_to_be_older(facts, expected):
    watcher = Watcher()
    watcher.see(update(15, 16), **history(**facts))
    assert watcher.apply().see(update(15, 16), commit=HEAD, told=True).verdict == expected


def test_an_input_that_history_cannot_follow_may_have_been_edited_since_the_last_apply():
    outside = history(since_added=True, lacking=Lacking.OUTSIDE_INPUT)
    seen, terragrunt = Watcher(), Watcher(computed_inputs=True)
    seen.see(commit=NEXT, variables={"value": 15})
    for watcher in (seen, terragrunt):
        watcher.see(update(15, 16), variables={"value": 16}, **outside)
        found = watcher.apply().see(update(15, 16), variables={"value": 16}, commit=HEAD, told=True)
        assert found.verdict == "suspected"


def test_history_is_asked_for_only_when_a_finding_is_new_or_has_a_new_target():
    watcher = Watcher()

    def asks(change, **more):
        watcher.see(change, **more)
        return bool(watcher.report.questions.history)

    assert not asks(update(1, 2))
    assert asks(update(1, 2), commit=HEAD)
    assert not asks(update(1, 2), **history())
    watcher.edit()
    assert not asks(update(1, 2), commit=NEXT)
    watcher.edit()
    assert asks(update(1, 3), commit=HEAD)
