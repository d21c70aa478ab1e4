"""Each process insists on the ${REFERENCES} that it uses, and on no others."""

from unittest.mock import Mock

import pytest

from tests.support.stacks import CLEAN, write
from tfwatch.config.errors import UserError
from tfwatch.watch.local import LocalService

RED, BLUE = {"team": "red"}, {"team": "blue"}
SERVE = None


def settings(fleet):
    write(fleet.folder, {"found/app/main.tf": CLEAN})
    return {
        "defaults": {"env": {"EVERYONE": "${DEFAULT}"}},
        "workspaces": [
            fleet.workspace("red", labels=RED, vars={"token": "${RED}"}),
            fleet.workspace("blue", labels=BLUE | {"tier": "${TIER}"}, env={"TOKEN": "${BLUE}"}),
        ],
        "discover": [{"path": "found", "labels": BLUE, "exclude": "${SKIP}", "env": {"TOKEN": "${FOUND}"}}],
        "notify": [{"type": "webhook", "url": "http://127.0.0.1/${HOOK}"}],
    }


def provide(monkeypatch, names):
    for name in names:
        monkeypatch.setenv(name, "set")


@pytest.mark.parametrize(
    ("labels", "needed", "workspaces"),
    [
        (SERVE, {"TIER", "SKIP", "HOOK"}, {"red", "blue", "app"}),
        (RED, {"TIER", "DEFAULT", "RED"}, {"red"}),
        (BLUE, {"TIER", "DEFAULT", "BLUE", "SKIP", "FOUND"}, {"blue", "app"}),
        ({}, {"TIER", "DEFAULT", "RED", "BLUE", "SKIP", "FOUND"}, {"red", "blue", "app"}),
    ],
)
def test_a_process_needs_exactly_its_own_references(fleet, monkeypatch, labels, needed, workspaces):
    fleet.configure(**settings(fleet))
    with pytest.raises(UserError) as refusal:
        fleet.live("one", labels)
    assert {line.split()[-4] for line in str(refusal.value).splitlines()[1:]} == needed

    provide(monkeypatch, needed)
    assert fleet.live("one", labels).workspaces.keys() == workspaces


def test_a_reload_hands_a_workspace_only_to_a_worker_that_has_its_credentials(fleet, monkeypatch):
    provide(monkeypatch, ["TIER", "DEFAULT", "RED"])
    fleet.configure(**(config := settings(fleet)))
    live = fleet.live("one", RED)

    config["discover"][0]["labels"] = RED
    config["workspaces"][0]["labels"] = BLUE
    fleet.configure(**config)
    live.reload_wanted = True
    live.refresh()
    assert (live.reload_succeeded, list(live.workspaces)) == (False, ["red"])

    provide(monkeypatch, ["SKIP", "FOUND"])
    live.reload_wanted = True
    live.refresh()
    assert (live.reload_succeeded, list(live.workspaces)) == (True, ["app"])


@pytest.mark.parametrize(("name", "missing"), [("blue", "BLUE"), ("app", "FOUND")])
def test_a_local_scan_refuses_to_plan_with_an_unset_reference(fleet, monkeypatch, name, missing):
    provide(monkeypatch, ["TIER", "DEFAULT", "SKIP"])
    fleet.configure(**settings(fleet))
    with pytest.raises(UserError, match=f"(?s)has a problem.*{missing} is not set"):
        LocalService(fleet.watcher("laptop")).scan([name], False, Mock())
    assert fleet.runs(name) == []
