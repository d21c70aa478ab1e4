"""A module's new version, through real plans and real processes."""

import signal
import subprocess

import pytest

from tests.alerts.helpers import slack
from tests.support.stacks import PHANTOM, Stack, write
from tests.support.tools import eventually
from tfwatch.storage import outbox

NAMES = ["api", "auth", "billing"]


@pytest.mark.parametrize("through_server", [False, True])
def test_one_scan_of_a_module_bump_is_one_message(cli, hook, tmp_path, through_server):
    module = write(tmp_path / "service", {"main.tf": PHANTOM})
    for command in ("init -q", "add .", "commit -qm Stamp", "tag v2"):
        subprocess.run(["git", *command.split()], cwd=module, check=True)
    source = f"git::file://{module}?ref=v2"
    for name in NAMES:
        Stack(tmp_path / name).write(f'module "service" {{ source = "{source}" }}\n').apply()
    workspaces = [{"name": name, "path": name} for name in NAMES]
    cli.configure(workspaces=workspaces, concurrency=1, defaults={"schedule": "@yearly"})
    if through_server:
        with cli.start("serve") as daemon:
            eventually(lambda: daemon.metric("tfwatch_runs_total", result="changes") == len(NAMES))
            cli.configure(
                workspaces=workspaces, concurrency=1, defaults={"schedule": "@yearly"}, notify=[slack(hook)]
            )
            eventually(lambda: daemon.events("config reloaded"))
            cli("--server", daemon.url, "scan")
            hook.wait_for(1)
    else:
        cli.configure(workspaces=workspaces, notify=[slack(hook)])
        cli("scan")
    (message,) = hook.messages
    assert message["text"].startswith("*3 workspaces: 3 new findings*")
    assert f"It is in the module `{source}`" in message["text"]
    assert message["text"].count("tfwatch silence add --group") == 1


@pytest.mark.both_databases
def test_a_held_message_outlasts_a_killed_daemon(cli, recorder, hook, database_url):
    def is_held():
        with recorder.database.reading() as session:
            return outbox.held(session, "slack")

    recorder.configure(notify=[slack(hook)])
    cli.configure(database=database_url, notify=[slack(hook)])
    with cli.start("serve") as daemon:
        recorder.fail()
        hook.wait_for(1)
        recorder.plan()
        eventually(is_held)
        daemon.stop(signal.SIGKILL)
    cli.configure(database=database_url, notify=[slack(hook, group_interval="1s")])
    with cli.start("serve"):
        assert hook.wait_for(2)[1]["text"].startswith("*`prod`: plans have recovered*")
