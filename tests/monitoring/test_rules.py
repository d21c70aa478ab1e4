"""Each test is a `promtool test rules` case, with one sample and one evaluation a minute."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from tests.support.prometheus import RULES, program
from tests.support.tools import ROOT

ALERTS = {r["alert"]: r for r in yaml.safe_load(RULES.read_text())["groups"][0]["rules"] if "alert" in r}
WORKSPACE = {"workspace": "prod", "team": "web"}
FINDING = WORKSPACE | {"address": "a.b"}
ALWAYS = "1x90"
WEEK = 7 * 86400


def series(name, values, **labels):
    selector = ",".join(f"{label}={json.dumps(value)}" for label, value in labels.items())
    return {"series": f"tfwatch_{name}{{{selector}}}", "values": values}


def gauge(name, values, **labels):
    return series(name, values, workspace="prod", **labels)


def of_finding(name, values, **labels):
    return gauge(name, values, address="a.b", **labels)


def verdict(name, values=ALWAYS):
    return of_finding("finding_info", values, verdict=name)


def since(verdict, values="0x90", **labels):
    """A test begins at the time 0."""
    return of_finding("finding_since_timestamp_seconds", values, verdict=verdict, **labels)


def daemon(*others, team="web", silenced="0x90", cascade="0x90"):
    """What a healthy daemon exports of one workspace with one finding, and `others`."""
    return [
        series("build_info", ALWAYS),
        series("recurrence_runs", "3x90"),
        gauge("workspace_info", ALWAYS, team=team, unlisted="dropped"),
        gauge("plan_timeout_seconds", "600x90"),
        of_finding("finding_silenced", silenced),
        of_finding("finding_cascade", cascade),
        *others,
    ]


def scraped(inputs, pod, *spans):
    """The series as one pod exports them, during the given ranges of minutes only."""

    def samples(values):
        whole = []
        for start, step, more in re.findall(r"(-?\d+)(?:\+(\d+))?(?:x(\d+))?", values):
            whole += [int(start) + int(step or 0) * n for n in range(int(more or 0) + 1)]
        up = {minute for span in spans or [range(91)] for minute in span if minute < len(whole)}
        return " ".join(str(whole[m]) if m in up else "stale" if m - 1 in up else "_" for m in range(91))

    return [
        {"series": s["series"].replace("{", f"{{pod='{pod}',"), "values": samples(s["values"])}
        for s in inputs
    ]


def firing(alert, labels):
    pairs = {"alertname": alert, "alertstate": "firing"} | ALERTS[alert]["labels"] | labels
    return {"labels": "ALERTS{" + ",".join(f'{k}="{v}"' for k, v in pairs.items()) + "}", "value": 1}


@pytest.fixture
def promtool(tmp_path):
    def run(**case):
        file = tmp_path / "case.yaml"
        file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": [{"interval": "1m", **case}]}))
        done = subprocess.run([program("promtool"), "test", "rules", file], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture
def expect(promtool):
    """Check that, in each (minutes, *alerts), exactly these alerts fire and no others."""

    def run(inputs, *periods):
        checks = [
            {"expr": 'ALERTS{alertstate="firing"}', "eval_time": f"{minute}m", "exp_samples": alerts}
            for minutes, *alerts in periods
            for minute in minutes
        ]
        promtool(input_series=inputs, promql_expr_test=checks)

    return run


# alert: its labels, the minute at which it fires, the series that raise it, and a near miss.
CASES = {
    "TfwatchPhantom": (FINDING, 0, verdict("phantom"), verdict("suspected")),
    "TfwatchDrift": (FINDING, 0, verdict("drift"), verdict("pending")),
    "TfwatchRecurringReplacement": (
        FINDING,
        5,
        of_finding("replacement_streak_runs", "2x4 3x85"),
        of_finding("replacement_streak_runs", "2x90"),
    ),
    "TfwatchHazard": (
        FINDING,
        0,
        of_finding("hazard_info", ALWAYS, hazard="missing_cascade"),
        series("hazard_info", ALWAYS, workspace="other", address="a.b", hazard="missing_cascade"),
    ),
    "TfwatchPendingDelete": (
        FINDING,
        0,
        of_finding("finding_info", ALWAYS, verdict="pending", action="delete"),
        of_finding("finding_info", ALWAYS, verdict="pending", action="forget"),
    ),
    "TfwatchChangeWaiting": (
        FINDING,
        5,
        since("pending", f"{270 - WEEK}x90"),
        since("suspected", f"{-2 * WEEK}x90"),
    ),
    "TfwatchFindingsOmitted": (
        WORKSPACE,
        60,
        gauge("findings_omitted", "4x90"),
        gauge("findings_omitted", "4x50 0x39"),
    ),
    "TfwatchPlanFailing": (
        WORKSPACE,
        5,
        gauge("failure_streak_runs", "1x4 2x85"),
        gauge("failure_streak_runs", "1x30 0x9 1x49"),
    ),
    "TfwatchWorkspaceOverdue": (
        WORKSPACE,
        31,
        gauge("next_run_timestamp_seconds", "0x90"),
        gauge("next_run_timestamp_seconds", "0x25 86400x64"),
    ),
    "TfwatchQueueBehind": (
        {},
        21,
        series("queue_lag_seconds", "0+60x90"),
        series("queue_lag_seconds", "0+60x18 0x71"),
    ),
    "TfwatchNotificationsFailing": (
        {"receiver": "slack"},
        17,
        series("outbox_oldest_age_seconds", "0+60x90", receiver="slack"),
        series("notification_failures_total", "0 2 4 6x87", receiver="slack"),
    ),
    "TfwatchDiscoveryFailing": (
        {},
        15,
        series("discovery_problems", ALWAYS),
        series("discovery_problems", "1x9 0x80"),
    ),
    "TfwatchNotRecording": (
        {},
        7,
        series("recording_up", "1 1 0x88"),
        series("recording_up", "1 0 0 0 1x86"),
    ),
    "TfwatchReloadFailed": (
        {},
        7,
        series("config_last_reload_successful", "1 1 0x88"),
        series("config_last_reload_successful", "1 0 0 0 1x86"),
    ),
}
OF_FINDINGS = [alert for alert, case in CASES.items() if case[0] == FINDING]


def test_every_alert_has_a_case_and_a_runbook_entry():
    entries = re.findall(r"^### (Tfwatch\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert sorted(ALERTS) == sorted([*CASES, "TfwatchAbsent"]) == sorted(entries)


@pytest.mark.parametrize("alert", CASES)
def test_an_alert_fires_once_for_two_replicas_and_not_too_soon(expect, alert):
    labels, minute, cause, _ = CASES[alert]
    inputs = scraped(daemon(cause), "a") + scraped(daemon(cause), "b")
    expect(inputs, [range(minute)], [range(minute, 90), firing(alert, labels)])


@pytest.mark.parametrize("alert", CASES)
def test_a_near_miss_stays_quiet(expect, alert):
    expect(daemon(CASES[alert][3]), [range(90)])


@pytest.mark.parametrize("alert", CASES)
def test_an_alert_keeps_firing_through_a_restart_into_a_new_pod(expect, alert):
    labels, minute, cause, _ = CASES[alert]
    inputs = scraped(daemon(cause), "old", range(65)) + scraped(daemon(cause), "new", range(69, 91))
    expect(inputs, [range(minute, 90), firing(alert, labels)])


@pytest.mark.parametrize("alert", OF_FINDINGS)
def test_a_silence_ends_an_alert_at_once_and_it_returns_on_expiry(expect, alert):
    inputs = daemon(CASES[alert][2], silenced="0x9 1x9 0x70")
    expect(inputs, [range(10, 20)], [[9, 20], firing(alert, FINDING)])


@pytest.mark.parametrize("alert", OF_FINDINGS)
def test_a_cascade_does_not_fire(expect, alert):
    expect(daemon(CASES[alert][2], cascade=ALWAYS), [range(90)])


@pytest.mark.parametrize("cascade", ["0x90", ALWAYS])
def test_drift_alerts_whatever_the_verdict_and_in_a_cascade_until_it_is_silenced(expect, cascade):
    drifted = of_finding("finding_drifted", "0x4 1x85")
    inputs = daemon(verdict("suspected"), drifted, cascade=cascade, silenced="0x29 1x60")
    expect(inputs, [range(5)], [range(5, 30), firing("TfwatchDrift", FINDING)], [range(30, 90)])


def test_drift_is_one_alert_through_a_change_of_verdict_and_ends_like_the_others(expect):
    inputs = daemon(verdict("drift", "1x9 stale"), of_finding("finding_drifted", "1x29 0x60"))
    expect(inputs, [range(39), firing("TfwatchDrift", FINDING)], [range(40, 90)])


def test_a_recurring_replacement_keeps_firing_while_its_verdict_changes(expect):
    verdicts = verdict("pending", "1x9 stale"), verdict("suspected", "_x10 1x80")
    inputs = daemon(of_finding("replacement_streak_runs", "3+1x90"), *verdicts)
    expect(inputs, [range(90), firing("TfwatchRecurringReplacement", FINDING)])


def test_a_phantom_keeps_firing_through_a_new_cause_and_a_short_lapse_of_its_proof(expect):
    inputs = daemon(
        of_finding("finding_info", "1x9 stale", verdict="phantom", cause="volatile_value"),
        verdict("suspected", "_x10 1x4 stale"),
        of_finding("finding_info", "_x15 1x75", verdict="phantom", cause="not_persisted"),
    )
    expect(inputs, [range(90), firing("TfwatchPhantom", FINDING)])


def test_a_phantom_has_one_group_for_two_replicas_and_through_a_restart(expect):
    inputs = daemon(verdict("phantom"), since("phantom", group="9f2c41d0"))
    pods = [*scraped(inputs, "a", range(30)), *scraped(inputs, "b", range(30), range(34, 91))]
    expect(pods, [range(90), firing("TfwatchPhantom", FINDING | {"group": "9f2c41d0"})])


def test_a_cured_phantom_does_not_fire_again_in_the_group_of_its_successor(expect):
    phantom = verdict("phantom", "1x9 stale"), since("phantom", "0x9 stale", group="9f2c41d0")
    successor = verdict("pending", "_x10 1x80"), since("pending", "_x10 600x80", group="0badcafe")
    alert = firing("TfwatchPhantom", FINDING | {"group": "9f2c41d0"})
    expect(daemon(*phantom, *successor), [range(19), alert], [range(20, 90)])


def test_a_change_waits_in_one_alert_through_a_change_of_group_and_ends_once_applied(expect):
    first = since("pending", f"{-2 * WEEK}x9 stale", group="9f2c41d0")
    second = since("pending", f"_x10 {-2 * WEEK}x19 stale", group="0badcafe")
    expect(daemon(first, second), [range(39), firing("TfwatchChangeWaiting", FINDING)], [range(40, 90)])


def test_a_fixed_finding_ends_all_its_alerts_together(expect):
    inputs = daemon(verdict("phantom", "1x9 stale"), of_finding("replacement_streak_runs", "5x9 stale"))
    both = firing("TfwatchPhantom", FINDING), firing("TfwatchRecurringReplacement", FINDING)
    expect(inputs, [range(19), *both], [range(20, 90)])


def test_an_alert_moves_to_a_workspaces_new_team_and_stays_there_through_a_restart(expect):
    before = scraped(daemon(verdict("phantom")), "a", range(10))
    after = scraped(daemon(verdict("phantom"), team="data"), "b", range(10, 12), range(15, 91))
    moved = firing("TfwatchPhantom", FINDING | {"team": "data"})
    expect(before + after, [range(10), firing("TfwatchPhantom", FINDING)], [range(10, 90), moved])


def test_a_workspace_without_labels_alerts(expect):
    unlabelled = firing("TfwatchPhantom", {"workspace": "prod", "address": "a.b"})
    expect(daemon(verdict("phantom"), team=""), [[0], unlabelled])


def test_failures_alert_even_when_nothing_waits_in_the_outbox(expect):
    inputs = daemon(series("notification_failures_total", "0+1x90", receiver="peers"))
    expect(inputs, [range(16)], [[16], firing("TfwatchNotificationsFailing", {"receiver": "peers"})])


def test_a_message_that_was_given_up_on_alerts_for_a_while(expect):
    inputs = daemon(series("outbox_refused_messages", "0 1x89", receiver="slack"))
    alert = firing("TfwatchNotificationsFailing", {"receiver": "slack"})
    expect(inputs, [range(16)], [range(16, 60), alert], [range(61, 90)])


def test_one_replica_that_cannot_reload_alerts_until_it_is_gone(expect):
    good = scraped(daemon(series("config_last_reload_successful", ALWAYS)), "good")
    bad = scraped(daemon(series("config_last_reload_successful", "0x90")), "bad", range(20))
    expect(good + bad, [range(5, 20), firing("TfwatchReloadFailed", {})], [range(20, 90)])


def test_absence_fires_before_the_other_alerts_run_out(expect):
    phantom, absent = firing("TfwatchPhantom", FINDING), firing("TfwatchAbsent", {})
    inputs = scraped(daemon(verdict("phantom")), "a", range(10))
    expect(inputs, [range(15), phantom], [range(15, 19), phantom, absent], [range(20, 90), absent])


def test_losing_one_of_two_replicas_is_not_absence(expect):
    expect(scraped(daemon(), "a", range(10)) + scraped(daemon(), "b"), [range(90)])


def test_the_command_in_an_alert_quotes_its_arguments_for_a_shell(promtool):
    labels = {"workspace": "ann's prod", "address": 'a.b["it\'s $HOME"]'}
    command = r"""tfwatch explain 'a.b["it'\''s $HOME"]' -w 'ann'\''s prod'"""
    summary = """a.b["it's $HOME"] in ann's prod was changed outside Terraform."""
    inputs = [
        series("workspace_info", "1", workspace=labels["workspace"]),
        series("finding_silenced", "0", **labels),
        series("finding_info", "1", verdict="drift", **labels),
    ]
    alert = {
        "exp_labels": labels | {"severity": "warning"},
        "exp_annotations": {"summary": summary, "command": command},
    }
    promtool(
        input_series=inputs,
        alert_rule_test=[{"alertname": "TfwatchDrift", "eval_time": "0m", "exp_alerts": [alert]}],
    )
    assert shlex.split(command)[2::2] == [labels["address"], labels["workspace"]]
