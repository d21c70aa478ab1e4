import tracemalloc

import pytest

from tests.support.plans import change, plan_json
from tests.support.stacks import PHANTOM, Stack
from tests.support.tools import tool
from tfwatch.plans.limits import MAX_CHANGES, MAX_VALUES, PlanTooLargeError
from tfwatch.plans.reader import read_plan

CHANGE = b'{"address":"thing.r%d","change":{"actions":["delete"]}}'
UNCHANGED = CHANGE.replace(b"delete", b"no-op")


def plan_with(place, entry, count):
    entries = b",".join(entry.replace(b"%d", b"%d" % number) for number in range(count))
    return b'{"format_version":"1.2","planned_values":{},%s}' % (place % entries)


def peak_while_refusing(plan, says):
    tracemalloc.start()
    try:
        with pytest.raises(PlanTooLargeError, match=says):
            read_plan(plan, "plan.json")
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_limit_on_changes_is_exact_and_spares_what_is_unchanged():
    place = b'"resource_changes":[%s]'
    assert len(read_plan(plan_with(place, CHANGE, MAX_CHANGES), "plan").changes) == MAX_CHANGES
    assert read_plan(plan_with(place, UNCHANGED, MAX_CHANGES + 1), "plan").changes == ()
    with pytest.raises(PlanTooLargeError, match=r"more than 50,000 changes.* Split the root module"):
        read_plan(plan_with(place, CHANGE, MAX_CHANGES + 1), "plan")


@pytest.mark.parametrize(
    ("place", "entry"),
    [
        (b'"resource_changes":[%s]', UNCHANGED),
        (b'"resource_drift":[%s]', CHANGE),
        (b'"output_changes":{%s}', b'"o%d":{"actions":[]}'),
        (b'"variables":{%s}', b'"v%d":{}'),
        (b'"checks":[%s]', b"{}"),
        (b'"action_invocations":[%s]', b"{}"),
        (b'"prior_state":{"values":{"outputs":{%s}}}', b'"o%d":{}'),
        (b'"prior_state":{"values":{"root_module":{"resources":[%s]}}}', b"{}"),
        (b'"prior_state":{"values":{"root_module":{"child_modules":[%s]}}}', b"{}"),
        (b'"configuration":{"root_module":{"variables":{%s}}}', b'"v%d":{}'),
    ],
)
def test_a_list_that_is_too_long_is_given_up_and_not_decoded_whole(monkeypatch, place, entry):
    monkeypatch.setattr("tfwatch.plans.limits.MAX_ENTRIES", 100)
    assert peak_while_refusing(plan_with(place, entry, 50_000), "entries") < 200_000


def test_the_count_starts_afresh_with_each_plan(monkeypatch):
    monkeypatch.setattr("tfwatch.plans.limits.MAX_ENTRIES", 3)
    assert [len(read_plan(plan_json(change("thing.a")), "plan").changes) for _ in range(3)] == [1, 1, 1]


@pytest.mark.parametrize(("member", "values"), [(b"0,", 1), (b"[[[[[[[[[]]]]]]]]],", 10)])
def test_countless_values_in_one_resource_are_not_decoded(member, values):
    countless = b"[%s0]" % (member * (MAX_VALUES // values))
    plan = plan_json(change("thing.a", after={"size": "here"})).replace(b'"here"', countless)
    assert peak_while_refusing(plan, "20,000,000 JSON values") < 200_000


@pytest.mark.parametrize("command", [["ingest", "-w", "ci"], ["check", "--source", "."]])
def test_a_command_says_what_to_do_and_records_nothing(cli, tmp_path, command):
    (tmp_path / "plan.json").write_bytes(plan_with(b'"resource_changes":[%s]', CHANGE, MAX_CHANGES + 1))
    assert cli(*command, "plan.json", code=1).stderr == (
        "Error: The plan has more than 50,000 changes, which is the most that tfwatch reads. "
        "Split the root module into smaller ones, or plan a part of it with -target.\n"
    )
    assert cli.json("status")["workspaces"] == []


def test_a_scan_fails_its_run_and_says_what_to_do(cli, tmp_path):
    (tmp_path / "large.json").write_bytes(plan_with(b'"resource_changes":[%s]', CHANGE, MAX_CHANGES + 1))
    engine = tmp_path / "terraform"
    shows_it = f'[ "$1" = show ] && exec cat {tmp_path}/large.json'
    engine.write_text(f'#!/bin/sh\n{shows_it}\nexec {tool("terraform")} "$@"\n')
    engine.chmod(0o755)
    Stack(tmp_path / "api").write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "api", "path": "api", "engine": str(engine)}])
    (workspace,) = cli.json("scan", code=1)["workspaces"]
    assert workspace["result"] == "failed"
    assert "more than 50,000 changes" in workspace["error"]
    assert workspace["advice"].startswith("Split the root module")
