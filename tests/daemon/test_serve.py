"""The daemon as a process, with a real engine."""

import signal
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import psutil

from tests.support.cli import TFWATCH
from tests.support.engines import hanging_engine
from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tests.support.tools import eventually


def planned(daemon):
    return [event["workspace"] for event in daemon.events("run finished")]


def stacks(folder, *names, **options):
    write(folder, {f"{name}/main.tf": CLEAN for name in names})
    return [{"name": name, "path": name, **options} for name in names]


def test_it_plans_on_schedule_whatever_one_workspace_does(cli, tmp_path):
    Stack(tmp_path / "api").write(PHANTOM).apply()
    write(tmp_path, {"broken/main.tf": "{"})
    workspaces = [{"name": name, "path": name} for name in ("broken", "api")]
    cli.configure(concurrency=1, defaults={"schedule": "1s"}, workspaces=workspaces)
    with cli.start("serve") as daemon:
        eventually(lambda: (daemon.metric("tfwatch_replacement_streak_runs", workspace="api") or 0) >= 3)
        assert daemon.metric("tfwatch_last_run_success", workspace="broken") == 0
        assert httpx.get(f"{daemon.url}/healthz").is_success
        assert daemon.stop() == 0
    (span,) = cli.json("history", "terraform_data.stamp")["spans"]
    assert (span["action"], span["runs"]) == ("replace", planned(daemon).count("api"))


def test_what_is_missing_fails_only_the_workspace_that_uses_it(cli, tmp_path):
    (tmp_path / "link").symlink_to("moved")
    lacking = [
        {"name": "folder", "path": "nowhere"},
        {"name": "link", "path": "link"},
        {"name": "variables", "path": "whole", "var_files": ["absent.tfvars"]},
        {"name": "environment", "path": "whole", "env_file": "absent.env"},
    ]
    cli.configure(workspaces=[*lacking, *stacks(tmp_path, "whole")], discover=[{"path": "unmounted"}])
    with cli.start("serve") as daemon:
        eventually(lambda: len(set(planned(daemon))) == 5)
        assert daemon.metric("tfwatch_discovery_problems") > 0
        daemon.popen.send_signal(signal.SIGHUP)
        eventually(lambda: daemon.events("config reloaded"))
    errors = {run["workspace"]: run["error"] for run in cli.json("runs")["runs"]}
    assert errors["whole"] is None
    assert errors["folder"] == f"There is no folder at {tmp_path / 'nowhere'}"
    assert errors["link"] == f"There is no folder at {tmp_path / 'moved'}"
    assert "absent.tfvars" in errors["variables"]
    assert "absent.env" in errors["environment"]


def test_after_a_restart_only_overdue_workspaces_run(cli, recorder, tmp_path):
    now = datetime.now(UTC)
    recorder.plan(workspace="fresh", at=now - timedelta(minutes=1))
    recorder.plan(workspace="overdue", at=now - timedelta(minutes=61))
    cli.configure(concurrency=1, workspaces=stacks(tmp_path, "fresh", "overdue", "unplanned"))
    with cli.start("serve") as daemon:
        eventually(lambda: {"overdue", "unplanned"} <= set(planned(daemon)))
        assert daemon.metric("tfwatch_next_run_timestamp_seconds", workspace="fresh") > now.timestamp() + 600
    assert "fresh" not in planned(daemon)


def test_no_more_plans_run_than_concurrency_allows(cli, tmp_path):
    engine = hanging_engine(tmp_path)
    cli.configure(concurrency=2, workspaces=stacks(tmp_path, *"abcde", engine=engine.path))
    with cli.start("serve") as daemon:
        eventually(lambda: len(engine.started()) >= 2 and daemon.metric("tfwatch_queue_depth") == 3)
        assert daemon.metric("tfwatch_queue_lag_seconds") > 0
        assert len(engine.started()) == 2
        engine.release()
        eventually(lambda: sorted(planned(daemon)) == list("abcde"))


def test_a_scan_beside_the_daemon_waits_for_the_lock(cli, tmp_path):
    engine = hanging_engine(tmp_path)
    cli.configure(workspaces=stacks(tmp_path, "a", engine=engine.path))
    with cli.start("serve"):
        eventually(engine.started)
        with subprocess.Popen(
            [TFWATCH, "scan"], cwd=tmp_path, env=cli.environment, stderr=subprocess.PIPE
        ) as scan:
            assert b"Planning 1 workspace" in scan.stderr.readline()
            cli("status")  # Long enough for a second plan to start, if it could.
            assert len(engine.started()) == 1
            engine.release()
            scan.communicate()
    assert [run["result"] for run in cli.json("runs")["runs"]] == ["changes", "changes"]


def test_sigterm_stops_a_plan_and_records_no_failure(cli, tmp_path):
    engine = hanging_engine(tmp_path)
    cli.configure(workspaces=stacks(tmp_path, "a", engine=engine.path))
    with cli.start("serve") as daemon:
        (pid,) = eventually(engine.started)
        assert daemon.stop() == 0
    assert not psutil.pid_exists(pid)
    assert cli.json("runs")["runs"] == []


def test_a_reload_takes_a_good_config_survives_a_bad_one_and_lets_plans_finish(cli, tmp_path):
    engine = hanging_engine(tmp_path)
    cli.configure(workspaces=stacks(tmp_path, "old", engine=engine.path))
    with cli.start("serve") as daemon:
        eventually(engine.started)
        cli.configure(workspaces="nonsense")
        eventually(lambda: daemon.metric("tfwatch_config_last_reload_successful") == 0)
        assert daemon.metric("tfwatch_workspace_info", workspace="old") == 1

        cli.configure(workspaces=stacks(tmp_path, "new"))
        eventually(lambda: "new" in planned(daemon))
        engine.release()
        eventually(lambda: "old" in planned(daemon))
        assert daemon.metric("tfwatch_config_last_reload_successful") == 1
        assert daemon.metric("tfwatch_workspace_info", workspace="old") is None

        daemon.popen.send_signal(signal.SIGHUP)
        eventually(lambda: len(daemon.events("config reloaded")) == 2)


def test_it_notices_a_config_map_being_swapped(cli, tmp_path):
    stacks(tmp_path, "stack")
    for name in ("a", "b"):
        write(tmp_path, {f"..{name}/tfwatch.yaml": f"workspaces: [{{name: {name}, path: stack}}]"})
    (tmp_path / "..data").symlink_to("..a")
    (tmp_path / "tfwatch.yaml").symlink_to("..data/tfwatch.yaml")
    with cli.start("serve") as daemon:
        (tmp_path / "..next").symlink_to("..b")
        (tmp_path / "..next").rename(tmp_path / "..data")
        eventually(lambda: "b" in planned(daemon))


def test_it_notices_stacks_that_come_and_go(cli, tmp_path):
    stacks(tmp_path / "stacks", "stays", "goes")
    cli.configure(discover=[{"path": "stacks", "schedule": "2s"}])

    def watched():
        return sorted(workspace["name"].rpartition("/")[2] for workspace in cli.json("status")["workspaces"])

    with cli.start("serve"):
        eventually(lambda: watched() == ["goes", "stays"])
        (tmp_path / "stacks" / "goes").rename(tmp_path / "stacks" / "comes")
        eventually(lambda: watched() == ["comes", "stays"])


def test_it_prunes_by_itself(cli, recorder):
    recorder.plan(times=3)
    cli.configure(retention="1d")
    with cli.start("serve") as daemon:
        assert eventually(lambda: daemon.events("pruned"))[0]["runs"] == 2
        assert daemon.metric("tfwatch_runs_total", result="clean") == 3


def test_a_taken_port_is_an_error_that_names_the_flag(cli):
    with cli.start("serve") as daemon:
        assert "--listen" in cli("serve", "--listen", daemon.url.removeprefix("http://"), code=1).stderr
