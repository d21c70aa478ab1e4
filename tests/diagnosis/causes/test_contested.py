import pytest

from tests.diagnosis.support import Watcher, answer, block, update
from tests.plans.support import entry


def file(name, content, action="no-op", **more):
    values = {"filename": "motd", "content": content, **more}
    if action == "gone":
        return entry(f"thing.{name}", "create", None, values, stored=values)
    return entry(f"thing.{name}", action, values, values)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (file("b", "theirs"), "suspected contested"),
        (file("b", "mine"), "drift external_change"),
        (file("b", "theirs", "replace"), "drift external_change"),
        (file("b", "theirs", region="elsewhere"), "drift external_change"),
    ],
)
def test_a_twin_with_other_content_is_a_rival(other, expected):
    assert answer(Watcher().clean().see(file("a", "mine", "gone"), other)) == expected


@pytest.mark.parametrize(("port", "expected"), [(9100, "suspected contested"), (22, "drift external_change")])
def test_a_resource_that_holds_what_would_be_removed_is_a_rival(port, expected):
    group = update([{"port": 443}, {"port": 9100}], [{"port": 443}], stored=[{"port": 443}], id="sg-1")
    rule = entry("rule.metrics", "no-op", {"group_id": "sg-1", "port": port})
    assert answer(Watcher().clean().see(group, rule)) == expected


@pytest.mark.parametrize(("other_id", "cause"), [("logs", "contested"), ("assets", "external_change")])
def test_objects_without_a_name_are_twins_only_under_one_id(other_id, cause):
    other = entry("thing.b", "no-op", {"id": other_id, "value": "theirs"})
    assert Watcher().clean().see(update("theirs", "mine", stored="mine", id="logs"), other).cause == cause


def test_a_resource_that_merely_shares_a_setting_is_no_rival():
    other = entry("rule.metrics", "no-op", {"group_id": "sg-1", "days": 7})
    assert Watcher().clean().see(update(7, 30, stored=30, id="sg-1"), other).verdict == "drift"


@pytest.mark.parametrize(("edited", "expected"), [(False, "phantom"), (True, "suspected")])
def test_twins_are_proven_at_their_second_turn_with_no_edit(edited, expected):
    watcher = Watcher()
    watcher.see(file("a", "mine", "gone"), file("b", "theirs"))
    assert watcher.see(file("b", "theirs", "gone"), file("a", "mine"), times=2).verdict == "suspected"
    if edited:
        watcher.edit()
    assert watcher.see(file("a", "mine", "gone"), file("b", "theirs"), times=2).verdict == expected


def test_a_rival_that_names_the_object_is_proven_at_its_first_turn():
    watcher, rule = Watcher(), {"group_id": "sg-1", "port": 9100}
    watcher.see(update([{"port": 9100}], [], stored=[], id="sg-1"), entry("rule.metrics", "no-op", rule))
    group = entry("thing.a", "no-op", {"id": "sg-1", "value": []})
    found = watcher.apply().see(entry("rule.metrics", "create", None, rule, stored=rule), group)
    assert (answer(found), found.proof) == ("phantom contested", "rivals_take_turns")


@pytest.mark.parametrize(
    ("providers", "cause"), [(("aws", "aws"), "contested"), (("aws", "aws.west"), "external_change")]
)
def test_twins_share_a_provider_configuration(providers, cause):
    blocks = [
        {
            "address": f"thing.{name}",
            "mode": "managed",
            "type": "thing",
            "name": name,
            "provider_config_key": key,
        }
        for name, key in zip("ab", providers, strict=True)
    ]
    configuration = {"root_module": {"resources": blocks}}
    assert (
        Watcher().see(file("a", "mine", "gone"), file("b", "theirs"), configuration=configuration).cause
        == cause
    )


def grant(name, held, **place):
    asked = {"id": name, "role": "shop", "tables": ["carts", name], "privileges": [name], **place}
    if held == name:
        return entry(f"thing.{name}", "no-op", asked)
    return entry(f"thing.{name}", "update", asked | {"privileges": [held]}, asked, stored=asked)


@pytest.mark.parametrize(
    ("place", "verdicts"),
    [
        ({}, ["suspected", "phantom"]),
        ({"role": "reports"}, ["drift", "drift"]),
        ({"tables": ["stock"]}, ["drift", "drift"]),
        ({"database": "live"}, ["drift", "drift"]),
    ],
)
def test_two_that_drift_in_turn_in_one_place_are_rivals_whatever_their_names(place, verdicts):
    watcher = Watcher()
    watcher.see(grant("a", "b"), grant("b", "b", **place))
    first = watcher.apply().see(grant("b", "a", **place), grant("a", "a"))
    second = watcher.apply().see(grant("a", "b"), grant("b", "b", **place))
    assert [first.verdict, second.verdict] == verdicts


@pytest.mark.parametrize(
    ("readings", "expected"),
    [("xy", "drift"), ("xyz", "suspected"), ("xyzzzz", "suspected"), ("xxyyzzww", "drift")],
)
def test_another_writer_takes_three_moves_in_plans_running(readings, expected):
    watcher = Watcher().clean()
    found = [watcher.see(update(reading, "mine", stored="mine")) for reading in readings][-1]
    assert (found.verdict, found.drifted) == (expected, True)


def drift_and_repair(watcher, day):
    watcher.see(timestamp=f"{day}T00:00:00Z")
    found = watcher.see(update("x", "mine", stored="mine"), timestamp=f"{day}T01:00:00Z", times=2)
    watcher.apply()
    return found


@pytest.mark.parametrize(
    ("third", "expected"), [("2026-03-30", "suspected contested"), ("2026-04-01", "drift external_change")]
)
def test_a_third_drift_in_30_days_is_a_sign_and_still_drift(third, expected):
    watcher = Watcher()
    found = [drift_and_repair(watcher, day) for day in ("2026-03-01", "2026-03-10", third)]
    assert [answer(each) for each in found] == ["drift external_change"] * 2 + [expected]
    assert found[-1].drifted


def test_repeated_drift_is_not_half_a_proof():
    watcher = Watcher()
    for day in ("2026-03-01", "2026-03-02", "2026-03-03"):
        drift_and_repair(watcher, day)
    assert watcher.see(update("x", "mine", stored="mine", id="2")).verdict == "suspected"


@pytest.mark.parametrize(
    ("expression", "before", "after", "advice"),
    [
        ('"sh ${abspath(path.module)}/run"', "sh /ci/app/run", "sh /home/app/run", "absolute path"),
        ('file("run")', "a\r\nb\r\n", "a\nb\n", ".gitattributes"),
        ('"/opt/v2/run"', "/opt/v1/run", "/opt/v2/run", None),
        ('"v2 ${abspath(path.module)}"', "v1 /ci/app", "v2 /ci/app", None),
    ],
)
def test_a_value_can_depend_on_the_checkout(expression, before, after, advice):
    found = Watcher(block(f"value = {expression}")).see(update(before, after))
    assert answer(found) == ("suspected contested" if advice else "pending config_change")
    assert (advice or "") in (found.remedy or "")


def test_drift_that_returns_after_a_repair_is_new_drift():
    watcher = Watcher().clean()
    watcher.see(update("x", "mine", stored="mine"))
    assert answer(watcher.apply().clean().see(update("y", "mine", stored="mine"))) == "drift external_change"
