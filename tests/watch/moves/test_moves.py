"""A stack that moves with its state keeps its history, and announces nothing."""

import json
import shutil
from datetime import timedelta

import pytest

from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.runs.jobs import Job

OTHER_PHANTOM = PHANTOM.replace('"stamp"', '"other"')


def renamed(findings, **names):
    return {
        (names.get(workspace, workspace), address): each for (workspace, address), each in findings.items()
    }


def watched(monorepo, **sources):
    """The findings of these stacks, once they have been announced."""
    for name, source in sources.items():
        monorepo.add(name, source)
    monorepo.scan()
    monorepo.news()
    return monorepo.findings()


def test_stacks_that_move_in_one_commit_and_then_move_back_keep_their_findings(monorepo):
    before = watched(monorepo, a=PHANTOM, b=OTHER_PHANTOM)

    monorepo.move(("a", "apps/é x"), ("b", "apps/y"))
    monorepo.scan()
    assert monorepo.findings() == renamed(before, a="apps/é x", b="apps/y")
    paths = {each.location.path for each in monorepo.service.status().findings}
    assert paths == {"stacks/apps/é x/main.tf", "stacks/apps/y/main.tf"}

    monorepo.move(("apps/é x", "a"))
    monorepo.scan("a")
    assert monorepo.findings() == renamed(before, b="apps/y")
    assert (monorepo.runs(), monorepo.news()) == ({"a": 3, "apps/y": 2}, [])


@pytest.mark.both_databases
def test_swapped_names_swap_their_histories(monorepo):
    before = watched(monorepo, a=PHANTOM, b=OTHER_PHANTOM)
    monorepo.move(("a", "aside"), ("b", "a"), ("aside", "b"))
    monorepo.scan()
    assert monorepo.findings() == renamed(before, a="b", b="a")
    assert (monorepo.runs(), monorepo.news()) == ({"a": 2, "b": 2}, [])


@pytest.mark.parametrize("order", ["bc", "cb"])
def test_a_stack_may_take_the_name_that_another_gives_up(monorepo, order):
    before = watched(monorepo, a=PHANTOM, b=OTHER_PHANTOM)
    monorepo.move(("b", "c"), ("a", "b"))
    for name in order:
        monorepo.scan(name)
    assert monorepo.findings() == renamed(before, a="b", b="c")
    assert (monorepo.runs(), monorepo.news()) == ({"b": 2, "c": 2}, [])


def test_a_stack_may_take_the_place_of_a_removed_one_before_the_daemon_has_looked(monorepo):
    before = watched(monorepo, a=PHANTOM, b=OTHER_PHANTOM + 'resource "terraform_data" "db" {}\n')
    live = monorepo.live()
    monorepo.remove("b")
    monorepo.move(("a", "b"))

    live.execute(Job("b", monorepo.watcher.now()))
    monorepo.scan()
    assert monorepo.findings() == {("b", "terraform_data.stamp"): before["a", "terraform_data.stamp"]}
    (message,) = monorepo.hook.messages
    assert (message["event"], message["resources"]) == ("retired", 2)
    assert message["workspace"].startswith("b (until ")


def test_a_stack_that_was_retired_on_taking_the_place_of_a_removed_one_gets_its_history_back(monorepo):
    before = watched(monorepo, a=PHANTOM, b=OTHER_PHANTOM)
    monorepo.remove("b")
    monorepo.move(("a", "b"))

    monorepo.scan()
    assert monorepo.findings() == {("b", "terraform_data.stamp"): before["a", "terraform_data.stamp"]}
    news = [(event, name.partition(" (until")[0]) for event, name in monorepo.news()]
    assert news == [("new", "b"), ("retired", "a"), ("retired", "b")]


def test_a_new_stack_in_the_old_folder_leaves_the_history_to_the_one_that_moved(monorepo):
    before = watched(monorepo, app=PHANTOM)
    monorepo.move(("app", "legacy"))
    monorepo.add("fresh", CLEAN)
    monorepo.move(("fresh", "app"))
    monorepo.scan("app")
    monorepo.scan("legacy")
    assert monorepo.findings() == renamed(before, app="legacy")
    assert (monorepo.runs(), monorepo.news()) == ({"app": 1, "legacy": 2}, [])


def test_silences_for_a_group_or_a_glob_go_on_covering_what_has_moved(monorepo):
    watched(monorepo, app=PHANTOM + OTHER_PHANTOM)
    stamp = next(each for each in monorepo.service.status().findings if each.address.endswith("stamp"))
    monorepo.service.add_silence(SilenceRequest(group=stamp.group, seconds=600))
    monorepo.service.add_silence(SilenceRequest(resource="terraform_data.other", workspace="a*", seconds=600))

    monorepo.move(("app", "web"))
    monorepo.scan()
    moved = monorepo.service.status().findings
    assert stamp.group not in [each.group for each in moved]
    assert ([each.silenced for each in moved], monorepo.news()) == ([True, True], [])


def test_a_state_that_is_migrated_with_its_stack_is_known_by_its_objects(monorepo, postgresql):
    url = postgresql.new_database()
    env = {"PG_CONN_STR": url, "PGSSLMODE": "disable"}

    def on_schema(name):
        backend = f'terraform {{\n  backend "pg" {{ schema_name = "{name}" }}\n}}\n'
        return Stack(monorepo.path(name), env=env).write(PHANTOM, **{"backend.tf": backend})

    def lineage(stack):
        return json.loads(stack.run("state", "pull"))["lineage"]

    monorepo.configure(discover=[{"path": "infra/stacks", "env": env}])
    first = lineage(on_schema("old").apply())
    before = watched(monorepo)
    monorepo.path("old").rename(monorepo.path("new"))
    moved = on_schema("new")
    moved.run("init", "-migrate-state", "-force-copy")
    assert lineage(moved) != first

    monorepo.scan()
    assert (monorepo.findings(), monorepo.news()) == (renamed(before, old="new"), [])


def test_a_copy_takes_nothing_from_the_original_and_each_can_move(monorepo):
    watched(monorepo, east=PHANTOM)
    monorepo.add("west", PHANTOM, applied=False)
    shutil.copy(monorepo.cli.folder / "states/east", monorepo.cli.folder / "states/west")
    monorepo.scan("west")
    assert (monorepo.runs(), monorepo.news()) == ({"east": 1, "west": 1}, [("new", "west")])

    before = monorepo.findings()
    monorepo.move(("east", "eu/east"), ("west", "eu/west"))
    monorepo.scan()
    assert (monorepo.findings(), monorepo.news()) == (renamed(before, east="eu/east", west="eu/west"), [])


def test_a_removal_is_announced_at_once_with_what_its_state_holds(monorepo, caplog):
    counted = 'resource "terraform_data" "many" { count = 2 }\n'
    watched(monorepo, kept=CLEAN, full=counted, emptied=CLEAN)
    monorepo.add("emptied", 'output "left" { value = 1 }\n')
    monorepo.scan("emptied")
    monorepo.remove("full")
    monorepo.remove("emptied")

    monorepo.scan()
    assert [(each["event"], each["workspace"], each["resources"]) for each in monorepo.hook.messages] == [
        ("retired", "full", 2)
    ]
    assert "full is no longer watched, and its state still held 2 resources" in caplog.text
    assert "emptied" not in caplog.text


@pytest.mark.both_databases
def test_a_removal_waits_only_until_a_new_stack_has_shown_its_state(monorepo):
    watched(monorepo, old=PHANTOM, kept=CLEAN)
    monorepo.remove("old")
    monorepo.add("new", CLEAN)
    monorepo.scan("kept")
    assert monorepo.news() == []
    monorepo.scan("new")
    assert monorepo.news() == [("retired", "old")]


def test_a_stack_that_cannot_be_planned_holds_a_removal_for_an_hour_and_can_claim_it_later(monorepo):
    before = watched(monorepo, old=PHANTOM)
    monorepo.move(("old", "new"))
    write(monorepo.path("new"), {"broken.tf": "resource {"})
    monorepo.scan()
    assert monorepo.news() == [("failing", "new")]

    monorepo.ahead = timedelta(hours=1)
    monorepo.scan()
    assert monorepo.news() == [("retired", "old")]

    (monorepo.path("new") / "broken.tf").unlink()
    monorepo.scan()
    assert monorepo.news() == [("new", "new"), ("recovered", "new")]
    assert (monorepo.findings(), monorepo.runs()) == (renamed(before, old="new"), {"new": 4})


def test_a_state_that_is_moved_after_its_stack_brings_the_history(monorepo):
    before = watched(monorepo, old=PHANTOM)
    monorepo.remove("old")
    monorepo.add("new", PHANTOM, applied=False)
    monorepo.scan()
    assert monorepo.news() == [("retired", "old")]

    (monorepo.cli.folder / "states/old").rename(monorepo.cli.folder / "states/new")
    monorepo.scan()
    assert (monorepo.findings(), monorepo.runs()) == (renamed(before, old="new"), {"new": 3})


def test_a_run_that_was_queued_for_the_old_folder_records_no_failure(monorepo):
    watched(monorepo, old=PHANTOM)
    live = monorepo.live()
    monorepo.move(("old", "new"))

    live.execute(Job("old", monorepo.watcher.now()))
    assert monorepo.runs() == {"old": 1}
    live.execute(Job("old", monorepo.watcher.now(), requested=True))
    monorepo.scan()
    live.execute(Job("old", monorepo.watcher.now()))
    assert (monorepo.runs(), monorepo.news()) == ({"new": 3}, [])
