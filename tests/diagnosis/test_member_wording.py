"""What is said of lists, maps and JSON strings, and what never is."""

import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diagnosis.support import Watcher, block, update
from tests.plans.support import UNKNOWN, entry, on_old_engine


def rule(port, cidr="10.0.0.0/8", **more):
    return {
        "from_port": port,
        "to_port": port,
        "cidr_blocks": [cidr],
        "description": "",
        "self": False,
    } | more


def policy(*statements, indent=None):
    return json.dumps({"Version": "2012-10-17", "Statement": list(statements)}, indent=indent)


def allow(action, **more):
    return {"Effect": "Allow", "Action": action, "Resource": "*"} | more


def said(before, after, *, stored=None, name="value", show=False):
    stored = None if stored is None else {name: stored}
    change = entry("thing.a", "update", {name: before}, {name: after}, stored=stored)
    found = Watcher(block(f"{name} = var.value"), show_values=show).see(change)
    assert found.summary.endswith(found.blames[0].difference)
    return found.summary


WEB, SSH, DNS = rule(443), rule(22, "0.0.0.0/0"), rule(53, "10.1.0.0/16")
PORT_22 = "from_port 22, to_port 22"


@pytest.mark.parametrize(
    ("stored", "before", "after", "words"),
    [
        ([WEB], [SSH, WEB], [WEB], f"one rule added outside Terraform ({PORT_22})"),
        ([], [SSH], [], f"one rule added outside Terraform ({PORT_22})"),
        ([SSH, WEB], [WEB], [SSH, WEB], f"one rule removed outside Terraform ({PORT_22})"),
        (None, [WEB], [SSH, WEB], f"the plan adds one rule ({PORT_22})"),
        (None, [SSH, WEB], [WEB], f"the plan removes one rule ({PORT_22})"),
        (
            [WEB],
            [SSH, WEB],
            [DNS, WEB],
            f"one rule added outside Terraform ({PORT_22}); "
            "the plan adds one rule (from_port 53, to_port 53)",
        ),
        (
            [rule(22), WEB],
            [SSH, WEB],
            [rule(22), WEB],
            f"one rule changed outside Terraform ({PORT_22}: cidr_blocks with one added, one removed)",
        ),
        (
            [DNS, WEB],
            [DNS, rule(80)],
            [DNS, WEB],
            "one rule changed outside Terraform (from_port 443 -> 80, to_port 443 -> 80)",
        ),
        (
            None,
            [WEB],
            [SSH, DNS],
            f"the plan adds 2 rules ({PORT_22}; from_port 53, to_port 53), "
            "removes one (from_port 443, to_port 443)",
        ),
        (None, [SSH, WEB], [WEB | {"description": None}], f"the plan removes one rule ({PORT_22})"),
        (
            None,
            [WEB],
            [SSH, WEB | {"description": UNKNOWN}],
            f"the plan adds one rule ({PORT_22}), one known only after the apply",
        ),
    ],
)
def test_a_rule_is_named_with_who_changed_it(stored, before, after, words):
    assert said(before, after, stored=stored, name="ingress") == f"ingress: {words}"


READ, WRITE = allow("s3:GetObject"), allow("s3:PutObject", Sid="Write")


@pytest.mark.parametrize(
    ("before", "after", "hidden", "shown"),
    [
        (["a"], ["a", "b"], ": the plan adds one member", ': the plan adds one member ("b")'),
        ([1], [1, 2, 3, 4, 5, 6], ": the plan adds 5 members (2; 3; 4; and 2 more)", None),
        ([1, 1], [1], ": the plan removes one member (1)", None),
        (["a", "b"], ["b", "a"], " differs only in order", None),
        ([SSH, WEB], [WEB, SSH], " differs only in order", None),
        (["a", "b"], ["a", UNKNOWN], " is known only after the apply", None),
        ([1, 2], [1, 3, UNKNOWN], ": the plan adds one member (3), one known only after the apply", None),
        (policy(READ), policy(READ, indent=2), " differs only in white space", None),
        (
            policy(READ),
            policy(allow(["s3:GetObject"]), WRITE),
            ": the plan adds one statement",
            ": the plan adds one statement "
            '(Sid "Write", Action "s3:PutObject", Effect "Allow", Resource "*")',
        ),
        (
            json.dumps({"Statement": READ}),
            policy(allow(["s3:GetObject", "s3:*"])).replace('"Version": "2012-10-17", ', ""),
            ": the plan changes one statement (Action with one added)",
            ': the plan changes one statement (Effect "Allow", Resource "*": Action with one added ("s3:*"))',
        ),
        (
            '{"size": 1}',
            '{"size": 2, "owner": "ops"}',
            ": the plan adds one key, changes one",
            ': the plan adds one key (owner "ops"), changes one (size 1 -> 2)',
        ),
        ([], [{"alice": 1}], ": the plan adds one member", ": the plan adds one member (alice 1)"),
        (
            [{"name": "a", "disk": [{"size": 1}]}, {"name": "b", "disk": []}],
            [{"name": "a", "disk": [{"size": 1, "type": None}, {"size": 2}]}, {"name": "b", "disk": []}],
            ": the plan changes one member (disk with one added (size 2))",
            ': the plan changes one member (name "a": disk with one added (size 2))',
        ),
        ("[not json", "[nor this", " changed", ' "[not json" -> "[nor this"'),
    ],
)
def test_strings_and_what_json_holds_are_shown_only_on_request(before, after, hidden, shown):
    assert said(before, after) == f"value{hidden}"
    assert said(before, after, show=True) == f"value{shown or hidden}"


def test_drift_stays_outside_terraform_once_the_state_has_taken_it_in():
    watcher = Watcher()
    watcher.see(update([SSH, WEB], [WEB], stored=[WEB]))
    found = watcher.apply().see(update([SSH, WEB], [WEB]))
    assert found.summary == f"value: one member added outside Terraform ({PORT_22})"


def test_an_engine_without_marks_gives_counts_alone():
    found = Watcher(show_values=True).see(on_old_engine(update([WEB], [SSH, WEB])))
    assert found.summary == "value: the plan adds one member"


def test_the_words_stay_short_however_much_has_changed():
    wide = [{f"attribute_{n}": n + offset for n in range(100)} for offset in range(300)]
    words = said([], wide)
    assert words.startswith("value: the plan adds 300 members (attribute_0 0, ")
    assert len(words) < 200


def test_a_piece_of_a_long_sensitive_document_is_a_secret_elsewhere():
    secret = json.dumps({"padding": "x" * 600, "login": "opensesame"})
    watcher = Watcher(show_values=True)
    found = watcher.see(update([], ["opensesame"]), variables={"v": secret}, secret_variables=["v"])
    assert found.summary == "value: the plan adds one member"


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)
ALPHABETS = (string.ascii_lowercase, string.ascii_letters + string.digits, "äßж密码🔑")
SECRETS = st.one_of(*(st.text(alphabet, min_size=7, max_size=20).map("zq".__add__) for alphabet in ALPHABETS))
# Each puts a value one level further down, and gives the mask that marks only that.
LEVELS = {
    "list": (lambda inner: ["plain", inner], lambda mask: [False, mask]),
    "blocks": (
        lambda inner: [{"port": 1, "part": None}, {"port": 2, "part": inner}],
        lambda mask: [{}, {"part": mask}],
    ),
    "map": (lambda inner: {"part": inner}, lambda mask: {"part": mask}),
    "json": (lambda inner: json.dumps({"part": inner, "port": 1}), lambda _: True),
    "policy": (lambda inner: policy(READ, allow(inner)), lambda _: True),
}
NESTINGS = st.lists(st.sampled_from(list(LEVELS)), min_size=1, max_size=4)
# No single block: two of those are blamed key by key, and a blamed path is kept.
OTHERS = st.sampled_from([None, [], ["plain"], [{"port": 2}, {"port": 3}], {"port": 2}])
ROLES = st.sampled_from(["added", "removed", "drift", "drift and edit"])


def nested(value, levels):
    mask = True
    for level in levels:
        wrap, wrap_mask = LEVELS[level]
        value, mask = wrap(value), wrap_mask(mask)
    return value, mask


def stored_text(holder, other, levels, role, *, show, marked=False, old=False, **more):
    """All that is kept of a change between two values that are nested alike."""
    (one, mask), (other, _) = nested(holder, levels), nested(other, levels)
    before, after = (other, one) if role == "added" else (one, other)
    stored = {"drift": {"stored": other}, "drift and edit": {"stored": []}}.get(role, {})
    change = update(before, after, **stored)
    if marked:
        change["change"]["after_sensitive" if role == "added" else "before_sensitive"] = {"value": mask}
    watcher = Watcher(show_values=show)
    watcher.see(on_old_engine(change) if old else change, **more)
    return watcher.everything.decode()


@seeded
@given(SECRETS, OTHERS, NESTINGS, ROLES, st.data())
def test_hidden_keeps_no_string_and_no_key_of_a_member(secret, other, levels, role, data):
    holders = [[secret], [{secret: 1}], [{"port": 1, "tags": {secret: 1}}], json.dumps({secret: 1})]
    holder = data.draw(st.sampled_from(holders))
    assert secret not in stored_text(holder, other, levels, role, show=False)


@seeded
@given(SECRETS, OTHERS, NESTINGS, ROLES, st.data())
def test_unmarked_keeps_nothing_that_is_given_away(secret, other, levels, role, data):
    elsewhere = {"variables": {"v": secret}, "secret_variables": ["v"]}
    holder, options = data.draw(
        st.sampled_from(
            [
                ([secret], {"marked": True}),
                ([{secret: 1}], {"marked": True}),
                ([secret], {"old": True}),
                ([secret], elsewhere),
                ([{secret: 1}], elsewhere),
                (json.dumps({"password": secret}), {}),
                (json.dumps({"token": {"a": [secret]}}), {}),
                ([{"name": "DB_PASSWORD", "value": secret}] * 2, {}),
                ([{"name": "DB_PASSWORD", "values": [secret]}], {}),
                (["--token", secret], {}),
                ([f"postgres://app:{secret}@db"], {}),
            ]
        )
    )
    assert secret not in stored_text(holder, other, levels, role, show=True, **options)


@pytest.mark.parametrize("level", LEVELS)
def test_those_searches_would_find_a_string_that_is_shown(level):
    assert "zqharmless" in stored_text(["zqharmless"], [], [level], "added", show=True)


@seeded
@given(st.integers(10**8, 10**12), OTHERS, NESTINGS, ROLES, st.booleans(), st.sampled_from(["marked", "old"]))
def test_no_number_is_kept_that_is_marked_or_could_not_be(number, other, levels, role, show, why):
    assert str(number) not in stored_text([number], other, levels, role, show=show, **{why: True})
