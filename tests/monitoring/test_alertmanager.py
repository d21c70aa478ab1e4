import subprocess

import httpx
import pytest
import yaml

from tests.support.prometheus import alertmanager, program
from tests.support.tools import ROOT, eventually

CONFIG = ROOT / "monitoring/alertmanager.yaml"
LABELS = ("alertname", "workspace", "address", "group")


@pytest.fixture
def server(tmp_path):
    with alertmanager(tmp_path, yaml.safe_load(CONFIG.read_text())) as server:
        yield server


def fire(server, *alerts):
    """Each alert is written as "Name [workspace [address [group]]]"."""
    labels = [dict(zip(LABELS, alert.split(), strict=False)) for alert in alerts]
    response = httpx.post(f"{server.url}/api/v2/alerts", json=[{"labels": one} for one in labels], timeout=60)
    response.raise_for_status()


def messages(server):
    """The alerts that would be sent, as one set for each notification."""
    groups = server.get("/api/v2/alerts/groups", inhibited=False)
    sent = [[alert["labels"] for alert in group["alerts"]] for group in groups]
    return {frozenset(" ".join(one[key] for key in LABELS if key in one) for one in group) for group in sent}


def test_a_resource_alerts_under_one_name_and_a_workspace_in_one_message(server):
    ranked = [f"Tfwatch{name}" for name in ("Finding", "Phantom", "Hazard", "RecurringReplacement")]
    resources = [[f"{name} prod r{rank}" for name in ranked[rank:]] for rank in range(len(ranked))]
    elsewhere = "TfwatchRecurringReplacement test r0"
    fire(server, elsewhere, *(alert for alerts in resources for alert in alerts))
    expected = {frozenset(alerts[0] for alerts in resources), frozenset([elsewhere])}
    eventually(lambda: messages(server) == expected)


def test_drift_is_hidden_by_no_phantom_or_hazard(server):
    sent = "TfwatchPhantom prod a", "TfwatchDrift prod a", "TfwatchDrift prod b", "TfwatchFinding prod c"
    fire(server, *sent, "TfwatchHazard prod a", "TfwatchRecurringReplacement prod b", "TfwatchDrift prod c")
    eventually(lambda: messages(server) == {frozenset(sent)})


@pytest.mark.parametrize("name", ["TfwatchPhantom", "TfwatchFinding"])
def test_a_group_makes_one_message_however_many_workspaces_it_reaches(server, name):
    bump = [f"{name} w{number} a.b 9f2c41d0" for number in range(12)]
    other = f"{name} w0 c.d 0badcafe"
    fire(server, *bump, other, *(f"TfwatchRecurringReplacement w{number} a.b" for number in range(12)))
    eventually(lambda: messages(server) == {frozenset(bump), frozenset([other])})


def test_deletes_have_a_message_of_their_own_and_so_have_old_changes(server):
    deletes = "TfwatchPendingDelete prod db", "TfwatchPendingDelete test db"
    waiting = "TfwatchChangeWaiting prod a", "TfwatchChangeWaiting test b"
    pushed = "TfwatchFinding test db"
    fire(server, *deletes, *waiting, pushed, "TfwatchChangeWaiting prod db")
    eventually(lambda: messages(server) == {frozenset(deletes), frozenset(waiting), frozenset([pushed])})


def test_a_fault_of_many_workspaces_makes_one_message(server):
    failing = "TfwatchPlanFailing a", "TfwatchPlanFailing b"
    fire(server, *failing, "TfwatchWorkspaceOverdue c", "TfwatchWorkspaceOverdue d", "TfwatchQueueBehind")
    eventually(lambda: messages(server) == {frozenset(failing), frozenset(["TfwatchQueueBehind"])})


def test_absence_hides_only_the_alerts_that_depend_on_scrapes(server):
    sent = "TfwatchAbsent", "TfwatchFinding prod pushed", "DiskFull"
    fire(server, "TfwatchPhantom prod a.b", "TfwatchWorkspaceOverdue prod", *sent)
    eventually(lambda: messages(server) == {frozenset([alert]) for alert in sent})


@pytest.mark.parametrize(
    ("labels", "receiver"),
    [
        ("alertname=TfwatchPhantom address=a.b team=payments", "payments"),
        ("alertname=TfwatchPhantom address=a.b team=payments group=9f2c41d0", "payments"),
        ("alertname=TfwatchPendingDelete address=a.b team=payments", "payments"),
        ("alertname=TfwatchPhantom address=a.b team=web", "platform"),
        ("alertname=TfwatchPlanFailing team=payments", "platform"),
    ],
)
def test_findings_go_to_their_workspaces_team(labels, receiver):
    command = [program("amtool"), "config", "routes", "test", f"--config.file={CONFIG}", *labels.split()]
    assert subprocess.check_output(command, text=True).strip() == receiver
