"""`rename`, at each moment that people reach for it."""

from datetime import timedelta

import pytest

from tests.support.plans import FOLLOWER, STAMP, change, plan_json
from tests.support.receivers import receiver
from tests.support.stacks import CLEAN, PHANTOM
from tests.watch.moves.test_moves import renamed, watched
from tfwatch.config.errors import UserError
from tfwatch.storage import workspaces
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.workspaces.rename import rename
from tfwatch.watch.workspaces.sync import enrol_estate

STUBBORN = change("thing.stubborn", "update")


@pytest.fixture
def news(recorder):
    """What a webhook has been sent since this was last called."""
    with receiver() as hook:
        recorder.configure(notify=[{"type": "webhook", "url": hook.url}])

        def heard():
            recorder.service._deliver()
            messages = [(each["event"], each["workspace"]) for each in hook.messages]
            hook.requests.clear()
            return messages

        yield heard


def prove(recorder, workspace):
    """Only applies show that STUBBORN is a phantom."""
    recorder.plan(STUBBORN, workspace=workspace)
    for serial in (2, 3):
        recorder.plan(STUBBORN, workspace=workspace, serial=serial, after_apply=True)
    assert recorder.findings()["thing.stubborn"].verdict == "phantom"


def runs(recorder):
    with recorder.database.reading() as session:
        return {row.name: row.last_seq for row in workspaces.every(session)}


@pytest.mark.both_databases
@pytest.mark.parametrize("name", ["net/*:é 'x' %s", "n" * 200])
def test_history_silences_and_alerts_go_with_the_name(recorder, news, name):
    recorder.plan(STAMP, STUBBORN, times=2)
    recorder.service.add_silence(
        SilenceRequest(resource="thing.stubborn", seconds=9**6, reason="r", author="a")
    )
    before = recorder.findings()
    assert news() == [("new", "prod")]

    answer = rename(recorder.watcher, "prod", name)
    assert (answer.runs, answer.silences) == (2, 1)
    recorder.plan(STAMP, STUBBORN, workspace=name)
    after = recorder.findings()
    assert [(each.id, each.workspace, each.silenced) for each in after.values()] == [
        (each.id, name, each.silenced) for each in before.values()
    ]
    assert (runs(recorder), news()) == ({name: 3}, [])
    recorder.plan(workspace=name)
    assert news() == [("resolved", name)]


def test_plans_sent_under_the_old_name_follow_until_the_new_one_is_used(recorder, cli):
    def ingest(name):
        recorder.now += timedelta(hours=1)
        cli("ingest", "-", "-w", name, "--at", recorder.now.isoformat(), stdin=plan_json(STAMP).decode())

    ingest("old")
    rename(recorder.watcher, "old", "between")
    rename(recorder.watcher, "between", "new")
    ingest("old")
    ingest("new")
    assert runs(recorder) == {"new": 3}
    ingest("old")
    assert runs(recorder) == {"new": 3, "old": 1}


@pytest.mark.both_databases
def test_the_few_runs_of_the_new_name_follow_the_old_ones(recorder, news):
    prove(recorder, "old")
    recorder.plan(STUBBORN, STAMP, FOLLOWER, workspace="old", serial=3)
    first_seen = recorder.findings()["thing.stubborn"].first_seen
    recorder.service.retire("old")
    recorder.fail(workspace="new")
    recorder.plan(STUBBORN, change("thing.fresh"), workspace="new", serial=3, times=2)
    news()

    rename(recorder.watcher, "old", "new")
    stubborn, fresh = recorder.findings().values()
    assert (stubborn.verdict, stubborn.first_seen, stubborn.streak) == ("phantom", first_seen, 6)
    assert (fresh.address, fresh.verdict) == ("thing.fresh", "pending")
    assert recorder.service.explain("thing.stamp", None).finding.resolved_at
    listed = recorder.service.runs("new", 10, None).runs
    assert [run.result for run in listed] == ["changes"] * 2 + ["failed"] + ["changes"] * 4
    assert [len(recorder.service.run(run.id).changes) for run in listed] == [2, 2, 0, 3, 1, 1, 1]
    assert news() == [("new", "new")]  # Its end was announced with the retirement.

    recorder.plan(STUBBORN, workspace="new", serial=3)
    assert recorder.findings()["thing.stubborn"].verdict == "phantom"
    assert (runs(recorder), news()) == ({"new": 8}, [])


@pytest.mark.parametrize(
    ("planned", "options"),
    [
        (change("thing.stubborn", "update", after={"size": 3}), {}),
        (change("thing.stubborn", "update", before={"size": 7}), {}),
        (change("thing.stubborn", "delete"), {}),
        (STUBBORN, {"source": 'resource "thing" "stubborn" { size = 2 }'}),
    ],
)
def test_a_proof_does_not_pass_to_another_change(recorder, planned, options):
    prove(recorder, "old")
    recorder.service.retire("old")
    recorder.plan(planned, workspace="new", serial=3, **options)
    rename(recorder.watcher, "old", "new")
    assert recorder.findings()["thing.stubborn"].verdict == "pending"


@pytest.mark.both_databases
def test_a_history_of_its_own_is_refused_and_can_be_put_aside(recorder):
    for name in ("new", "old", "new"):
        recorder.plan(STAMP, workspace=name)
    recorder.service.retire("old")
    with pytest.raises(UserError, match=r"planned before the last plan of old.*tfwatch rename new ANOTHER"):
        rename(recorder.watcher, "old", "new")
    assert runs(recorder) == {"old": 1, "new": 2}

    rename(recorder.watcher, "new", "aside")
    rename(recorder.watcher, "old", "new")
    recorder.plan(STAMP, workspace="new")
    assert runs(recorder) == {"new": 2, "aside": 2}


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("prd", "x", "No workspace is called prd. Did you mean prod"),
        ("prod", "prod", "Both names"),
        ("prod", "", "1 to 200 printable"),
        ("prod", "a\nb", "1 to 200 printable"),
        ("prod", "n" * 201, "1 to 200 printable"),
        ("prod", "young", "run `tfwatch retire prod` first"),
        ("prod", "aged", "more than 7 days"),
    ],
)
def test_a_refusal_changes_nothing(recorder, old, new, error):
    for name in ("prod", "young", "aged"):
        recorder.plan(STAMP, workspace=name)
    recorder.now += timedelta(days=8)
    recorder.plan(STAMP, workspace="aged")
    with pytest.raises(UserError, match=error):
        rename(recorder.watcher, old, new)
    assert runs(recorder) == {"prod": 1, "young": 1, "aged": 2}


@pytest.mark.both_databases
def test_a_run_in_flight_is_recorded_under_the_new_name(recorder, while_diagnosing):
    recorder.plan(STAMP)
    with while_diagnosing(STAMP):
        rename(recorder.watcher, "prod", "new")
    assert runs(recorder) == {"new": 2}


def test_a_run_in_flight_does_not_bring_back_a_retired_name(recorder, while_diagnosing):
    recorder.plan(STAMP)
    with recorder.database.reading() as session:
        planned = workspaces.named(session, "prod").id
    with while_diagnosing(STAMP, history=planned):
        recorder.service.retire("prod")
        rename(recorder.watcher, "prod", "new")
    assert runs(recorder) == {"new": 1}


def test_the_config_may_be_edited_afterwards_while_a_daemon_runs(monorepo):
    def listing(name):
        return [{"name": name, "path": monorepo.path("app")}]

    monorepo.configure(workspaces=listing("old"))
    monorepo.add("app", PHANTOM, applied=False)  # With no state, only the rename can connect the two.
    before, stale = watched(monorepo), monorepo.live()

    (note,) = rename(monorepo.watcher, "old", "new").notes
    assert note.endswith("has the new name, its old is planned as new.")
    with monorepo.watcher.database.writing() as session:
        enrol_estate(stale.watcher, session, stale.estate, sole=True)
    stale.execute(Job("old", monorepo.watcher.now()))
    monorepo.scan()
    monorepo.configure(workspaces=listing("new"))
    monorepo.scan()
    assert monorepo.findings() == renamed(before, old="new")
    assert (monorepo.runs(), monorepo.news()) == ({"new": 3}, [])

    monorepo.configure(workspaces=listing("old"))
    assert list(monorepo.live().workspaces) == ["old"]


def test_two_workspaces_that_a_config_lists_are_not_made_one(monorepo):
    monorepo.add("a", CLEAN, applied=False)
    monorepo.add("b", CLEAN, applied=False)
    monorepo.scan("a")
    with pytest.raises(UserError, match="take a out of"):
        rename(monorepo.watcher, "a", "b")


def test_retire_says_what_the_state_still_holds_and_announces_it_once(recorder, cli, news):
    recorder.plan(change("thing.a", "no-op"), change("thing.b", "create"))
    for _ in range(2):
        assert recorder.service.retire("prod").resources == 1
    recorder.fail()
    assert news() == [("retired", "prod")]
    assert "Its state still held 1 resource at its last plan" in cli("retire", "prod").stdout
