"""Each command on a page is pasted into a shell, in a folder that has no config and another home."""

import re
import shlex
from html import unescape

import httpx

from tests.support.cli import Cli
from tests.support.plans import change, plan_json
from tests.support.stacks import PHANTOM, Stack


def offered(daemon, path):
    page = httpx.get(f"{daemon.url}/{path}", timeout=90).raise_for_status().text
    found = re.findall(r"<dt>(.*)</dt>\s*<dd><code>tfwatch (.*)</code>", page)
    return {unescape(purpose): shlex.split(unescape(line)) for purpose, line in found}


def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Cli(tmp_path / "elsewhere")


def test_a_workspace_whose_plans_are_sent_is_offered_ingest(cli, tmp_path):
    address, workspace, shell = 'thing.a["it\'s $HOME *"]', "-eu west", elsewhere(tmp_path)
    (tmp_path / "plan.json").write_bytes(plan_json(change(address)))
    (shell.folder / "tfplan").write_bytes(plan_json(change(address, after={"size": 3})))
    cli("ingest", "plan.json", "-w", workspace)
    cli.configure()

    with cli.start("serve") as daemon:
        history, after_apply, mute = offered(daemon, "findings/1").values()
        assert f"{address} in {workspace}" in shell(*history).stdout
        shell(*mute)
        assert "Mute it for a week" not in offered(daemon, "findings/1")
        shell(*after_apply)
        assert "ingest" in offered(daemon, f"workspaces/{workspace}")["Send a plan"]
        assert cli.json("runs")["runs"][0]["after_apply"]

        cli("retire", "--", workspace)
        (runs,) = offered(daemon, f"workspaces/{workspace}").values()
        assert workspace in shell(*runs).stdout


def test_a_configured_workspace_and_a_scanned_folder_are_planned_where_they_can_be(cli, tmp_path):
    shell = elsewhere(tmp_path)
    for name in ("api", "loose"):
        Stack(tmp_path / name).write(PHANTOM).apply()
    cli.configure(workspaces=[{"name": "api", "path": "api"}])
    cli("scan", "api", "loose")
    (finding,) = cli.json("status", "-w", "api")["findings"]

    with cli.start("serve") as daemon:
        shell(*offered(daemon, "workspaces/api")["Plan it now"])
        shell(*offered(daemon, "workspaces/loose")["Plan it now, on the daemon's machine"])
        fix = offered(daemon, f"findings/{finding['id']}")["Try a fix, on the daemon's machine"]
        assert "ignore_changes" in shell(*fix).stdout

    assert len(cli.json("runs", "-w", "loose")["runs"]) == 2
    assert [each["name"] for each in cli.json("status")["workspaces"]] == ["api", "loose"]
