"""What one value costs to trace takes nothing from the proof for another."""

import pytest

from tests.plans.support import UNKNOWN, entry, plan, snapshot
from tests.plans.test_tracing import reach, resource
from tfwatch.plans.tracing import budget
from tfwatch.plans.tracing.tracer import Tracer

USERS = [f"user{number}" for number in range(750)]
SOURCE = """
variable "users" { type = list(string) }
locals { tags = merge({ team = "a", tier = "b" }, { at = timestamp() }) }
resource "thing" "busy" {
  for_each = toset(var.users)
  value    = %s
}
resource "thing" "stamped" { value = local.tags }
"""


def traced(expression):
    """Whether the budget ran out for the busy resources, and then what is found for the stamped one."""
    busy = (entry(f'thing.busy["{user}"]', "update", {"value": 1}, {"value": 2}) for user in USERS)
    read = plan(*busy, entry("thing.stamped", "update", {}, {"value": UNKNOWN}), variables={"users": USERS})
    tracer = Tracer(snapshot(SOURCE % expression), read)
    *_, stamp = (tracer.trace(change, ("value", "at")) for change in read.changes)
    *busy_exhausted, stamp_exhausted = map(tracer.exhausted, read.changes)
    assert [(origin.name, origin.must) for origin in stamp.origins] == [("timestamp", True)]
    assert not stamp_exhausted
    return set(busy_exhausted)


@pytest.mark.parametrize(
    "expression",
    [
        "index(var.users, each.key)",
        "[for user in var.users : user if startswith(user, each.key)]",
        "[for a in var.users : [for b in var.users : [for c in var.users : [a, b, c]]]]",
    ],
)
def test_work_that_nothing_changing_reaches_never_exhausts_the_budget(expression):
    assert traced(expression) == {False}


def test_a_source_that_would_never_end_exhausts_only_its_own_values(monkeypatch):
    monkeypatch.setattr(budget, "_RESERVE", 10_000)
    monkeypatch.setattr(budget, "_RESERVE_FOR_EACH_RESOURCE", 0)
    monkeypatch.setattr(budget, "_AFTER_A_FAILURE", 100)
    endless = "[for a in var.users : [for b in var.users : [for c in var.users : local.tags]]]"
    assert traced(endless) == {True}


@pytest.mark.parametrize("condition", ["user == each.key", "each.key == user", "contains([user], each.key)"])
def test_picking_members_by_a_string_does_not_visit_them_all_each_time(condition, monkeypatch):
    monkeypatch.setattr(budget, "_RESERVE", 10_000)
    monkeypatch.setattr(budget, "_RESERVE_FOR_EACH_RESOURCE", 0)
    monkeypatch.setattr(budget, "_FOR_EACH_VALUE", 100)
    assert traced(f"[for user in var.users : local.tags if {condition}]") == {False}


@pytest.mark.parametrize(
    ("last", "wanted", "expected"),
    [('"b"', "b", "must"), ('"b"', "c", "never"), ('file("x")', "c", "may"), ("1", "1", "may")],
)
def test_a_member_that_cannot_be_indexed_may_still_be_picked(last, wanted, expected):
    members = '"a", ' * 30 + last
    assert reach(resource(f'value = [for each in [{members}] : uuid() if each == "{wanted}"]')) == expected
