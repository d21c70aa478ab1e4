"""The overview under the filters in its address."""

import re

import pytest

from tests.daemon.http import harness
from tests.daemon.http.pages.site import REAL, Shown, label, record_estate, silence
from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.config.loader import load_config


@pytest.fixture
def teams(recorder):
    """In order of their last runs."""
    recorder.plan(STAMP, FOLLOWER, change("thing.muted"), workspace="platform-prod")
    recorder.plan(REAL, workspace="platform-dev")
    recorder.plan(change("thing.z"), change("thing.muted"), workspace="data-prod")
    recorder.fail(workspace="web-prod")
    recorder.fail(workspace="web-dev")
    for name in ("platform-prod", "platform-dev", "data-prod", "web-prod", "web-dev"):
        label(recorder, name, **dict(zip(("team", "env"), name.split("-"), strict=True)))
    for name in ("platform-prod", "data-prod"):
        silence(recorder, "thing.muted", name)


def tiles(page):
    found = page.texts(r'<span class="badge \w+">\w+</span> <span class="count">.*?</span>')
    return [tile for tile in found if " 0 " not in tile]


@pytest.mark.both_databases
def test_no_value_of_a_repeated_parameter_is_dropped(teams, visit):
    for query, workspaces in {
        "label=team=platform&label=env=prod": ["platform-prod"],
        "label=env=prod&label=team=platform": ["platform-prod"],
        "label=team=platform&label=team=data&label=env=prod": ["platform-prod", "data-prod"],
        "label=platform&label=dev&label=": ["platform-dev"],
        "label=platform=team": [],
        "status=phantom&status=failed&status=": ["2 workspaces", "platform-prod"],
        "q=platform&q=replace+thing.real": ["platform-dev"],
        "q=real&q=data": [],
    }.items():
        assert visit(f"/?{query}").column("workspace") == workspaces, query


def test_two_groups_are_listed_together(teams, recorder, visit):
    groups = [recorder.findings()[address].group for address in ("thing.real", "thing.z")]

    assert sorted(visit("/", group=groups).column("resource")) == ["thing.real", "thing.z"]


def test_a_silenced_cascade_counts_with_its_root_as_in_the_tiles(teams, recorder, visit):
    silence(recorder, "thing.stamp", "platform-prod")

    assert tiles(visit("/?q=timestamp").follow("1 finding silenced"))[0] == "phantom 1 finding"


def test_links_keep_every_filter(teams, visit):
    page = visit("/?label=team=platform&label=env=prod&status=phantom&status=pending")

    assert page.follow("1 finding silenced").column("workspace") == ["platform-prod"]
    without_phantoms = next(text for text in page.links() if text.startswith("phantom"))
    assert page.follow(without_phantoms).title == "pending, team=platform, env=prod"


@pytest.mark.both_databases
def test_every_count_is_of_what_the_filters_let_through(teams, visit):
    assert visit("/").lead == "5 workspaces. Last run 0s ago. 2 findings silenced."
    for query, lead in {
        "label=team=platform": "team=platform: 2 of 5 workspaces. Last run 3h ago. 1 finding silenced.",
        "q=timestamp": "“timestamp”: 1 of 5 workspaces. Last run 4h ago.",
        "q=data": "“data”: 1 of 5 workspaces. Last run 2h ago. 1 finding silenced.",
        "status=phantom": "phantom: 1 of 5 workspaces. Last run 4h ago.",
        "status=failed": "failed: 2 of 5 workspaces. Last run 0s ago.",
    }.items():
        assert visit(f"/?{query}").lead == f"{lead} Clear the filters.", query
    assert visit("/?q=nothing").lead == "“nothing”: 0 of 5 workspaces."
    assert tiles(visit("/?q=timestamp")) == ["phantom 1 finding", "changes 1 workspace"]


def test_a_tile_says_what_it_counts_and_what_its_status_means(teams, visit):
    page = visit("/")

    assert tiles(page) == [
        "phantom 1 finding",
        "pending 2 findings",
        "failed 2 workspaces",
        "changes 3 workspaces",
    ]
    assert "pending 2 findings A real change, not yet applied." in page.links()
    assert "drift 0 findings A real edit outside Terraform." in page.links()


@pytest.mark.parametrize(
    "query", ["", "q=prod", "q=timestamp", "label=dev", "status=pending", "silenced=only"]
)
def test_a_count_leads_to_rows_unless_it_is_zero(teams, visit, query):
    page = visit(f"/?{query}")
    counted = [text for text in page.links() if re.match(r"(\w+ )?\d+ (finding|workspace)s? ", text)]

    assert len(counted) >= 10
    for text in counted:
        assert ("Nothing matches" in page.follow(text).text) == (" 0 " in text), text


def test_each_view_has_a_title_of_its_own(teams, visit):
    queries = ("", "status=drift&status=phantom", "label=team=data&q=thing", "silenced=only", "group=ab")

    assert [visit(f"/?{query}").title for query in queries] == [
        "Overview",
        "drift or phantom",
        "team=data, “thing”",
        "only silenced",
        "group ab",
    ]


@pytest.mark.both_databases
def test_a_row_is_found_by_whatever_it_prints(recorder, visit):
    record_estate(recorder)
    recorder.plan(change("thing.old", "delete", deposed="00ab"), workspace="old")
    recorder.root = "shared"
    for name in "abc":
        recorder.plan(STAMP, FOLLOWER, change(f"thing.n[{ord(name)}]"), workspace=name)
        recorder.fail(workspace=f"broken-{name}")

    def rows(**query):
        page = visit("/", silenced="shown", **query)
        return list(zip(*map(page.column, ("status", "workspace", "resource", "why")), strict=True))

    everything = rows()
    assert sum("3 workspaces" in row for row in everything) == 3
    assert ("3 workspaces", "thing.stamp +3 in its cascade") in [row[1:3] for row in everything]
    for status, workspace, resource, why in everything:
        whole = f"{status} {workspace} {resource.removesuffix(' in its cascade')} {why}"
        assert (status, workspace, resource, why) in rows(q=whole), whole
    assert {row[0] for row in rows(q="phantom")} == {"phantom"}
    assert {row[1] for row in rows(q='"replace: timestamp() at main.tf:1"')} == {"prod", "3 workspaces"}
    assert visit("/", q="3 workspaces timestamp").follow("3 workspaces").column("workspace") == [
        "a",
        "b",
        "c",
    ]
    assert rows(q="broken-a broken-b") == []


def test_a_refused_reload_is_shown_until_the_config_is_mended(recorder, tmp_path):
    file = tmp_path / "tfwatch.yaml"
    file.write_text("{}")
    recorder.config = load_config(file)

    def after_writing(text):
        file.write_text(text)
        daemon.live.reload_wanted = True
        daemon.live.refresh()
        return Shown(daemon.http, daemon.http.get("/")).text

    recorder.plan(REAL)
    with harness.served(recorder) as daemon:
        refused = after_writing("recurrence: hunter2")
        assert "The config was not reloaded" in refused
        assert "hunter2" not in refused
        assert "not reloaded" not in after_writing("recurrence: 4")
