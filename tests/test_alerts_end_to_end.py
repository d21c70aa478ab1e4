"""From a real workspace to a receiver, through real processes."""

import re
import signal
import subprocess

import httpx
import pytest

from tests.support.plans import STAMP, change, plan_json
from tests.support.prometheus import alertmanager, hurried_rules, program, prometheus, to_webhook
from tests.support.receivers import receiver
from tests.support.stacks import PHANTOM, Stack
from tests.support.tools import ROOT, eventually

FIXED = PHANTOM.replace("}", "  lifecycle { ignore_changes = [triggers_replace] }\n}")


@pytest.fixture
def hook():
    with receiver() as listening:
        yield listening


def webhook(hook, **keys):
    return {"type": "webhook", "url": hook.url, **keys}


def events(hook):
    return [(message["event"], message["workspace"]) for message in hook.messages]


def test_a_phantom_arrives_and_resolves_by_scraped_rules_by_direct_push_and_by_webhook(cli, hook, tmp_path):
    stack = Stack(tmp_path / "api").write(PHANTOM).apply()

    def heard(status):
        alerts = (alert for message in paged.messages for alert in message["alerts"])
        found = {
            alert["labels"]["alertname"]: alert["labels"] for alert in alerts if alert["status"] == status
        }
        return found.keys() >= {"TfwatchPhantom", "TfwatchFinding"} and found

    with receiver() as paged, alertmanager(tmp_path / "alertmanager", to_webhook(paged.url)) as peer:
        cli.configure(
            workspaces=[{"name": "api", "path": "api", "schedule": "2s", "labels": {"team": "platform"}}],
            notify=[{"type": "alertmanager", "urls": [peer.url]}, webhook(hook)],
        )
        with (
            cli.start("serve") as daemon,
            prometheus(
                tmp_path / "prometheus", [daemon.url.removeprefix("http://")], hurried_rules(), [peer]
            ),
        ):
            firing = eventually(lambda: heard("firing"))
            assert re.fullmatch("[0-9a-f]+", group := firing["TfwatchPhantom"]["group"])
            for name in ("TfwatchPhantom", "TfwatchFinding"):
                assert firing[name] == {
                    "alertname": name,
                    "workspace": "api",
                    "address": "terraform_data.stamp",
                    "group": group,
                    "team": "platform",
                    "severity": "warning",
                }
            assert not heard("resolved")
            (stack.path / "fixed").write_text(FIXED)
            (stack.path / "fixed").replace(stack.path / "main.tf")
            eventually(lambda: heard("resolved"))
            hook.wait_for(2)
    assert events(hook) == [("new", "api"), ("resolved", "api")]


def test_a_message_survives_a_killed_daemon_and_its_url_is_never_shown(cli, recorder, hook):
    recorder.configure(notify=[webhook(hook)])
    recorder.plan(STAMP)
    cli.configure(notify=[webhook(hook)])
    hook.status, hook.headers = 404, {"Retry-After": "2"}
    with cli.start("serve") as first:
        eventually(lambda: first.metric("tfwatch_notification_failures_total", receiver="webhook"))
        assert first.metric("tfwatch_outbox_oldest_age_seconds", receiver="webhook") > 0
        (logged,) = eventually(lambda: first.events("notification failed; it will be retried"))
        assert logged["error"] == "it answered 404 Not Found"
        assert "s3cr3t" not in first.log + httpx.get(f"{first.url}/metrics").text
        first.stop(signal.SIGKILL)
    hook.status = 200
    with cli.start("serve") as second:
        eventually(lambda: second.metric("tfwatch_outbox_oldest_age_seconds", receiver="webhook") == 0)
        assert second.metric("tfwatch_notification_failures_total", receiver="webhook") > 0
    assert events(hook) == [("new", "prod")]


def test_a_hanging_receiver_holds_up_no_upload_no_other_receiver_and_no_shutdown(cli, hook):
    (cli.folder / "plan.json").write_bytes(plan_json(change("thing.db")))
    cli.configure()
    with receiver() as hanging, cli.start("serve") as daemon:
        hanging.slow(trickle=True)
        cli.configure(notify=[webhook(hanging, verdicts="pending"), webhook(hook, verdicts="pending")])
        eventually(lambda: daemon.events("config reloaded"))
        for hour in (1, 2):
            cli("--server", daemon.url, "ingest", "plan.json", "-w", "ci", "--at", f"2026-01-01T0{hour}:00Z")
        assert "is waiting for" not in daemon.log  # The API left it to the delivery loop.
        hook.wait_for(1)
        eventually(lambda: hanging.requests)
        assert daemon.stop() == 0
    assert "1 message waiting" in cli("doctor", code=1).stdout


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_replicas_send_each_message_once_and_agree_on_failures(cli, recorder, hook, database_url):
    cli.configure(database=database_url, notify=[webhook(hook)])
    recorder.configure(notify=[webhook(hook)])
    names = [f"stack-{number}" for number in range(12)]
    hook.status = lambda _: 200 if hook.requests else 500
    with cli.start("serve") as one, cli.start("serve") as two:
        for name in names:
            recorder.plan(STAMP, workspace=name)
        eventually(lambda: one.metric("tfwatch_outbox_messages", receiver="webhook") == 0)
        assert [each.metric("tfwatch_notification_failures_total") for each in (one, two)] == [1, 1]
    assert events(hook) == [("new", name) for name in names]


def test_scan_from_cron_delivers_with_no_daemon_and_says_what_is_left(cli, hook):
    Stack(cli.folder / "api").write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "api", "path": "api"}], notify=[webhook(hook)])
    hook.down()
    assert "Warning: 1 message is waiting for webhook (it refused the connection)." in cli("scan").stderr
    hook.up()
    assert "waiting" not in cli("scan").stderr
    cli.configure(workspaces=[{"name": "renamed", "path": "api"}], notify=[webhook(hook)])
    cli("scan")
    cli.configure(notify=[webhook(hook)])
    cli("retire", "renamed")
    assert events(hook) == [("new", "api"), ("retired", "renamed")]  # The new name was no news.


def test_a_process_without_a_receivers_url_queues_for_one_that_has_it(cli, hook, postgresql):
    (cli.folder / "plan.json").write_bytes(plan_json(errored=True))
    cli.configure(
        database=postgresql.new_database(), workers=True, notify=[{"type": "slack", "url": "${HOOK}"}]
    )
    cli.env["TFWATCH_KEY"] = "k" * 32
    assert "1 message is waiting for slack." in cli("ingest", "plan.json", "-w", "ci", code=1).stderr
    cli.env["HOOK"] = hook.url
    cli("ingest", "plan.json", "-w", "ci", code=1)
    (message,) = hook.messages
    assert message["text"].startswith("*`ci`: plans are failing*")


def test_without_receivers_nothing_is_imported_for_them(cli):
    (cli.folder / "plan.json").write_bytes(plan_json())
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = set(re.findall(r"\| +(\S+)$", cli("ingest", "plan.json", "-w", "ci").stderr, re.MULTILINE))
    assert "tfwatch.watch.runs.record" in imported
    assert not imported & {"httpx", "structlog", "apprise"}


def test_a_live_scrape_passes_promtool_and_has_the_metrics_that_the_docs_list(cli, recorder, hook):
    recorder.plan(STAMP)
    cli.configure(notify=[webhook(hook)])
    with cli.start("serve") as daemon:
        scrape = httpx.get(f"{daemon.url}/metrics").text
    check = [program("promtool"), "check", "metrics"]
    done = subprocess.run(check, input=scrape, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'tfwatch_notification_failures_total{receiver="webhook"} 0.0' in scrape
    documented = re.findall(r"^\| `(tfwatch_\w+)`", (ROOT / "docs/metrics.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(re.findall(r"^# TYPE (tfwatch_\w+)", scrape, re.MULTILINE))
