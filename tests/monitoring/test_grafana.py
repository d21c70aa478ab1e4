"""The Grafana files' expressions, run against a real Prometheus that scrapes a real daemon."""

import json
import re
import runpy
import socket
import sys
from pathlib import Path
from unittest.mock import ANY

import httpx
import pytest
import yaml

from tests.support.prometheus import RULES, hurried_rules, prometheus, running
from tests.support.stacks import Stack, provider_mirror, write
from tests.support.tools import ROOT, eventually, free_port

GRAFANA = ROOT / "monitoring/grafana"
DASHBOARD = json.loads((GRAFANA / "dashboard.json").read_text())
PANELS = {panel["title"]: panel["targets"] for panel in DASHBOARD["panels"] if panel["type"] != "row"}
GRAFANA_RULES = {
    rule["title"]: rule["data"][0]["model"]["expr"]
    for rule in yaml.safe_load((GRAFANA / "alerts.yaml").read_text())["groups"][0]["rules"]
}
TROUBLED = """
resource "terraform_data" "stamp" {
  triggers_replace = sensitive(timestamp())
}
resource "terraform_data" "follower" {
  triggers_replace = terraform_data.stamp.id
}
resource "local_file" "motd" {
  filename = "motd"
  content  = "hello"
}
"""
STAMP = {"workspace": "api", "address": "terraform_data.stamp", "team": "web"}
REMOVED = STAMP | {"address": "terraform_data.removed"}
FIRING = {
    "TfwatchPendingDelete": [REMOVED],
    "TfwatchPhantom": [STAMP | {"group": ANY}],
    "TfwatchRecurringReplacement": [STAMP],
    "TfwatchHazard": [STAMP],
    "TfwatchDrift": [STAMP | {"address": "local_file.motd"}],
    "TfwatchPlanFailing": [{"workspace": "broken"}],
    "TfwatchNotificationsFailing": [{"receiver": "webhook"}],
}


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A Prometheus, once it has seen enough of a troubled workspace, a broken one and a dead receiver."""
    folder = tmp_path_factory.mktemp("watched")
    stack = Stack(folder / "api", env=provider_mirror(folder))
    stack.write(TROUBLED + 'resource "terraform_data" "removed" {}').apply()
    stack.write(TROUBLED)
    write(folder, {"broken/main.tf": "resource {"})
    address = f"127.0.0.1:{free_port()}"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        config = {
            "recurrence": 2,
            "defaults": {"schedule": "2s", "engine": str(stack.engine), "env": stack.env},
            "workspaces": [
                {"name": "api", "path": "api", "labels": {"team": "web"}},
                {"name": "broken", "path": "broken"},
            ],
            "notify": [{"type": "webhook", "url": f"http://127.0.0.1:{deaf.getsockname()[1]}"}],
        }
        write(folder, {"tfwatch.yaml": yaml.safe_dump(config)})
        command = [Path(sys.executable).with_name("tfwatch"), "--home=home", "serve", f"--listen={address}"]
        with (
            running(
                command, folder / "log", lambda: httpx.get(f"http://{address}/readyz"), cwd=folder
            ) as daemon,
            prometheus(folder / "prometheus", [address], hurried_rules()) as server,
        ):
            try:
                # It is drift only if tfwatch has seen the file there.
                eventually(lambda: server.query('tfwatch_last_run_success{workspace="api"} == 1'))
                (stack.path / "motd").unlink()
                eventually(lambda: {alert["alertname"] for alert in server.firing()} == FIRING.keys())
                yield server
            finally:
                daemon.terminate()
                daemon.wait()


def shown(server, title, workspace=".+"):
    """What each of a panel's queries returns."""
    results = [server.query(target["expr"].replace("$workspace", workspace)) for target in PANELS[title]]
    return [[sample for sample in result if sample["value"][1] != "NaN"] for result in results]


def test_the_copies_are_up_to_date():
    copies = runpy.run_path(ROOT / "scripts/render_monitoring.py")["render"]()
    assert {path: path.read_text() for path in copies} == copies, "run scripts/render_monitoring.py"


def test_the_daemon_exports_every_metric_that_a_rule_or_a_panel_names(watched):
    named = set(re.findall(r"\btfwatch_\w+", RULES.read_text() + json.dumps(DASHBOARD)))
    assert named - set(watched.get("/api/v1/label/__name__/values")["data"]) == set()


def test_grafanas_rules_find_what_the_daemon_was_shown(watched):
    found = {
        name: [sample["metric"] for sample in watched.query(expr)] for name, expr in GRAFANA_RULES.items()
    }
    assert found == {name: FIRING.get(name, []) for name in GRAFANA_RULES}


def test_a_pending_change_has_waited_too_long_once_a_week_has_passed(watched):
    in_a_week = GRAFANA_RULES["TfwatchChangeWaiting"].replace("time()", "time() + 7 * 86400")
    assert [sample["metric"] for sample in watched.query(in_a_week)] == [REMOVED]


@pytest.mark.parametrize("title", sorted(PANELS.keys() - {"Not exported"}))
def test_a_panel_has_data(watched, title):
    eventually(lambda: all(shown(watched, title)))


def test_the_panels_show_the_right_figures(watched):
    figures = {
        "Workspaces": "2",
        "Failing": "1",
        "Phantom": "2",
        "Suspected": "0",
        "Drift": "1",
        "Pending": "1",
        "Groups not shown": "0",
    }
    assert {title: shown(watched, title)[0][0]["value"][1] for title in figures} == figures
    roots = {sample["metric"]["address"] for sample in shown(watched, "Open findings")[0]}
    assert roots == {"terraform_data.stamp", "local_file.motd", "terraform_data.removed"}
    (groups,) = shown(watched, "Largest groups, all workspaces")
    assert {sample["metric"]["address"]: sample["value"][1] for sample in groups} == dict.fromkeys(roots, "1")
    assert shown(watched, "Not exported") == [[]]


def test_the_workspace_variable_lists_the_workspaces_and_narrows_the_panels(watched):
    _, variable = DASHBOARD["templating"]["list"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
    assert watched.get(f"/api/v1/label/{label}/values", **{"match[]": metric})["data"] == ["api", "broken"]
    assert shown(watched, "Phantom", "broken")[0][0]["value"][1] == "0"
    assert "'api'" not in str([shown(watched, title, "broken") for title in PANELS])
