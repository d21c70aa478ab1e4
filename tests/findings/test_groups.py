"""A group is one row, one explanation and one silence, and hides nothing that differs in a member."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.daemon.http.pages.site import label
from tests.findings.support import with_zone
from tests.support.plans import BROKEN, FOLLOWER, SOURCE, STAMP, change
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.watch.queries.filters import Filters
from tfwatch.watch.queries.listing import Listings
from tfwatch.watch.queries.overview import overview
from tfwatch.watch.requests import SilenceRequest

SIZE = change("thing.a", "update")
GONE = change("thing.db", "delete")


@pytest.fixture
def plan(recorder):
    """Record the same plan of one root module in each of these workspaces."""
    recorder.root = "repository/stack"

    def in_each(names, *changes, **options):
        for name in names.split():
            recorder.plan(*changes, workspace=name, **options)

    return in_each


def tampered(plan, names, size):
    """`size` is 2 in the code and the state, and something else outside."""
    outside = change("thing.a", "update", {"size": 2}, {"size": size})
    plan(names, change("thing.a", "update", {"size": size}, {"size": 2}), keys={"resource_drift": [outside]})


def rows(cli, *options):
    return [" ".join(line.split()) for line in cli("status", *options).stdout.splitlines()[2:]]


def group_of(cli, address):
    return next(each["group"] for each in cli.json("status")["findings"] if each["address"] == address)


def unmuted(recorder):
    return {f"{f.workspace} {f.address}" for f in recorder.service.status().findings if not f.silenced}


@pytest.fixture
def silence(recorder):
    return lambda **request: recorder.service.add_silence(SilenceRequest(seconds=10**6, **request))


def test_status_shows_a_group_once_with_what_differs_in_its_members(cli, plan):
    plan("a b", STAMP, FOLLOWER)
    plan("c", with_zone("thing.stamp"))

    (row,) = rows(cli)

    group = group_of(cli, "thing.stamp")
    assert row.startswith("phantom 3 workspaces thing.stamp (+2) ")
    assert row.endswith(f"replace: timestamp() at main.tf:1 [also pending in c] [group {group}]")
    assert [row.split()[1] for row in rows(cli, "--no-group")] == ["a", "b", "c"]
    status = cli.json("status")
    ids = [finding["id"] for finding in status["findings"]]
    assert status["groups"] == [
        {"id": group, "origin": "main.tf:1", "modules": [], "workspaces": ["a", "b", "c"], "findings": ids}
    ]


def test_a_delete_comes_first_and_failures_share_a_row(cli, plan, recorder):
    plan("a", STAMP)
    plan("z", GONE)
    for name in ("f1", "f2", "f3", "f4"):
        recorder.fail(Failure(FailureKind.CREDENTIALS, "The token has expired", ""), workspace=name)
    recorder.fail(workspace="other")

    delete, expired, broken, phantom = rows(cli)

    assert delete.startswith("pending z thing.db")
    assert expired.startswith("failed 4 workspaces")
    assert expired.endswith("The token has expired [f1, f2, f3 and 1 more]")
    assert (broken.endswith(BROKEN.message), phantom.split()[0]) == (True, "phantom")
    shown = overview(recorder.watcher, Listings(), Filters(), 1).listed.rows
    assert [row.workspace for row in shown] == ["z", "4 workspaces", "other", "a"]


def test_the_overview_folds_a_group_and_can_list_its_members(plan, recorder):
    plan("a b c", STAMP, FOLLOWER)

    (row,) = overview(recorder.watcher, Listings(), Filters(), 1).listed.rows
    members = overview(recorder.watcher, Listings(), Filters(groups=(row.group,)), 1).listed.rows

    assert (row.workspace, row.resources) == ("3 workspaces", "thing.stamp")
    assert [(each.workspace, each.group) for each in members] == [("a", None), ("b", None), ("c", None)]


def test_explain_takes_a_resource_of_one_group_or_the_id(cli, plan):
    plan("a b", STAMP, SIZE)
    plan("c", change("thing.a", "update", {"zone": 1}, {"zone": 2}))
    group = group_of(cli, "thing.stamp")

    assert f"Group {group} at main.tf:1, in 2 workspaces: a, b." in cli("explain", "stamp").stdout
    assert (
        cli.json("explain", group) == cli.json("explain", "stamp") == cli.json("explain", "stamp", "-w", "a")
    )
    assert "matches 3 resources" in cli("explain", "thing.a", code=1).stderr


def test_explain_takes_a_group_in_some_workspaces(cli, plan):
    plan("a b1 b2", STAMP)
    plan("c", SIZE)
    group = group_of(cli, "thing.stamp")

    assert cli.json("explain", group, "-w", "b2")["finding"]["workspace"] == "b2"
    assert cli.json("explain", group, "-w", "b*")["finding"]["workspace"] == "b1"
    assert "has no finding in c, but in a, b1" in cli("explain", group, "-w", "c", code=1).stderr


def test_explain_takes_a_part_that_several_instances_of_one_group_have(cli, plan):
    plan("a", *(change(f"thing.stamp[{key}]", unknown=["size"], index=key) for key in (0, 1)))
    assert cli.json("explain", "stamp")["finding"]["address"] == "thing.stamp[0]"


def test_proof_in_another_workspace_is_only_a_sign(cli, plan):
    cased = change("thing.a", "update", {"name": "WEB"}, {"name": "web"})
    source = SOURCE + 'resource "thing" "a" { name = "web" }'
    plan("a b", cased, source=source)
    plan("a", cased, source=source, serial=2, after_apply=True)

    there, here = (cli.json("explain", "thing.a", "-w", name) for name in "ab")

    assert (there["finding"]["verdict"], there["proven_in"]) == ("phantom", [])
    assert (here["finding"]["verdict"], here["proven_in"]) == ("suspected", ["a"])
    assert (
        "proven phantom in a. That is a sign here, not proof." in cli("explain", "thing.a", "-w", "b").stdout
    )
    assert "[also suspected in b]" in rows(cli)[0]


@pytest.mark.both_databases
def test_a_silence_covers_what_joins_its_group_but_no_real_change(plan, recorder, silence):
    plan("a b", STAMP, FOLLOWER)
    (added,) = silence(group=recorder.service.status().groups[0].id.upper()).silences
    plan("c", STAMP, FOLLOWER, SIZE)
    plan("d", with_zone("thing.stamp"))
    plan("e", STAMP, with_zone("thing.follower"))

    assert unmuted(recorder) == {"c thing.a", "d thing.stamp", "e thing.follower"}
    assert recorder.service.silences("c").silences == [added]
    recorder.service.remove_silence(added.id)
    assert len(unmuted(recorder)) == 10


def test_a_groups_silence_can_be_narrowed_to_some_workspaces(plan, recorder, silence):
    plan("dev-1 prod", STAMP)
    silence(group=recorder.service.status().groups[0].id, workspace="dev-*")
    plan("dev-2", STAMP)
    assert unmuted(recorder) == {"prod thing.stamp"}
    assert recorder.service.silences("prod").silences == []


@pytest.mark.parametrize("by_group", [True, False])
def test_a_silence_for_many_never_covers_new_drift(plan, recorder, silence, by_group):
    tampered(plan, "a b", 3)
    group = recorder.service.status().groups[0].id
    silence(**{"group": group} if by_group else {"resource": "thing.a", "workspace": "*"})
    tampered(plan, "a", 3)
    tampered(plan, "b c", 4)
    assert unmuted(recorder) == {"b thing.a", "c thing.a"}


def test_a_glob_covers_that_change_and_not_another_at_its_address(plan, recorder, silence):
    plan("dev-1 dev-2 prod", STAMP, GONE)
    answer = silence(resource="thing.*", workspace="dev-*")
    plan("dev-3", STAMP)
    plan("dev-4", change("thing.stamp"), source='resource "thing" "stamp" { size = 2 }')

    assert [(each.workspace, each.address) for each in answer.silences] == [("dev-*", "thing.stamp")]
    assert [each.partition(" is not muted")[0] for each in sorted(answer.warnings)] == [
        "thing.db in dev-1",
        "thing.db in dev-2",
    ]
    deletes = {f"{name} thing.db" for name in ("dev-1", "dev-2", "prod")}
    assert unmuted(recorder) == {*deletes, "prod thing.stamp", "dev-4 thing.stamp"}


def test_silences_on_the_command_line(cli, plan):
    plan("a b", STAMP, GONE, SIZE)
    group, week = group_of(cli, "thing.stamp"), ("--for", "7d")

    assert f"group {group}  replace" in cli("silence", "add", "--group", group, *week).stdout
    cli("silence", "add", "thing.a", "-w", "?", *week)
    assert [row.split()[3] for row in rows(cli)] == ["thing.db"]

    refused = cli("silence", "add", "--group", group_of(cli, "thing.db"), *week, code=1)
    assert "A delete is silenced only in one workspace" in refused.stderr
    assert "No open finding is in group 0" in cli("silence", "add", "--group", "0", *week, code=1).stderr
    assert "either a resource or a group" in cli("silence", "add", *week, code=2).stderr

    removed = cli("silence", "remove", 1, 9, 2, code=1)
    assert removed.stdout.splitlines() == [
        f"Removed silence 1 on group {group}.",
        "Removed silence 2 on thing.a.",
    ]
    assert "No silence 9" in removed.stderr


def test_a_server_removes_the_silences_that_it_has_and_says_so(cli, plan):
    plan("a", STAMP, SIZE)
    cli("silence", "add", "thing.*", "-w", "a", "--for", "7d")
    cli.configure()
    with cli.start("serve") as daemon:
        removed = cli("--server", daemon.url, "silence", "remove", 1, 9, 2, code=1)
    assert [line.split()[2] for line in removed.stdout.splitlines()] == ["1", "2"]
    assert "No silence 9" in removed.stderr


def test_a_group_is_silenced_in_one_workspace_whose_name_has_a_wildcard(cli, plan, recorder):
    plan("eu/? eu/a", STAMP)
    cli("silence", "add", "--group", group_of(cli, "thing.stamp"), "-w", "eu/?", "--for", "7d")
    plan("eu/?")
    plan("eu/?", STAMP)
    assert unmuted(recorder) == {"eu/a thing.stamp"}
    for old, new in [("eu/?", "*"), ("*", "plain"), ("plain", "e*")]:
        cli("rename", old, new)
        assert unmuted(recorder) == {"eu/a thing.stamp"}
        assert [each["workspace"] for each in cli.json("silence", "list")["silences"]] == [new]


def test_a_glob_of_workspaces_filters_every_query_and_an_exact_name_wins(cli, plan):
    plan("eu/a eu/b us/a eu/?", SIZE)

    def named(*command, key):
        return sorted({each["workspace"] for each in cli.json(*command)[key]})

    for *command, key in (["status", "findings"], ["runs", "runs"], ["history", "thing.a", "spans"]):
        assert named(*command, "-w", "*/a", key=key) == ["eu/a", "us/a"]
        assert named(*command, "-w", "eu/?", key=key) == ["eu/?"]
        assert "No workspace matches x*" in cli(*command, "-w", "x*", code=1).stderr


def test_every_label_must_hold(cli, plan, recorder):
    plan("a b c", SIZE)
    label(recorder, "a", team="web", env="prod")
    label(recorder, "b", team="web", env="dev")

    def named(*labels):
        return [
            each["name"] for each in cli.json("status", *(f"--label={each}" for each in labels))["workspaces"]
        ]

    assert (named("team=web"), named("team=web", "env=prod")) == (["a", "b"], ["a"])
    assert "No workspace here has team=wbe" in cli("status", "--label", "team=wbe", code=1).stderr
    cli("status", "--label", "env=dev", "--label", "env=prod", code=2)


def test_fail_on_by_action_and_by_age(cli, plan, recorder):
    recorder.now = datetime.now(UTC) - timedelta(days=3)
    plan("a", SIZE)
    cli("status", "--fail-on", "delete,replace")
    recorder.now += timedelta(days=2)
    plan("a", SIZE, GONE)

    cli("status", "--fail-on", "delete", code=3)
    cli("status", "--fail-on", "delete", "--older-than", "2d")
    cli("status", "--fail-on", "pending", "--older-than", "2d", code=3)
    cli("status", "--fail-on", "pending", "--older-than", "1w")
    assert "narrows --fail-on" in cli("status", "--older-than", "2d", code=2).stderr
