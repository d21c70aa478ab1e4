"""Git history and planning again, through the real command, with real engines and real git."""

import os
import shutil
from collections import Counter
from unittest.mock import Mock

import pytest

from tests.engine.git.servers import Upstream
from tests.support.plans import FOLLOWER, STAMP, change
from tests.support.stacks import Stack, provider_mirror, write
from tests.support.tools import tool
from tfwatch.diagnosis.judgement import judge_all
from tfwatch.plans.capture import Commit
from tfwatch.watch.runs.evidence import EvidenceSources

DB = 'variable "engine" {}\nresource "terraform_data" "db" { input = var.engine }\n'
EXTERNAL = """
data "external" "build" { program = ["sh", "${path.module}/build.sh"] }
resource "terraform_data" "edge" {
  for_each         = toset(["eu west"])
  triggers_replace = data.external.build.result.id
}
resource "terraform_data" "other" { input = "steady" }
"""
EDGE = 'terraform_data.edge["eu west"]'


def printing(expression):
    return {"build.sh": f"""printf '{{"id": "%s"}}' "{expression}"\n"""}


@pytest.fixture
def started(cli, tmp_path):
    """Returns the engine's and git's command lines since it was last called."""
    log = tmp_path / "started"
    programs = {"terraform": tool("terraform"), "git": shutil.which("git")}
    for name, program in programs.items():
        write(tmp_path / "bin", {name: f'#!/bin/sh\necho "{name} $*" >>{log}\nexec {program} "$@"\n'})
        (tmp_path / "bin" / name).chmod(0o755)
    cli.env |= {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"} | provider_mirror(tmp_path)

    def since():
        lines = log.read_text().splitlines()
        log.write_text("")
        return lines

    return since


def plans(lines):
    return [line for line in lines if line.startswith("terraform plan")]


def replans(lines):
    return [line for line in plans(lines) if "-target" in line]


def tally(lines):
    return Counter(line.split()[0] for line in lines)


def scanned(cli, *arguments):
    return {finding["address"]: finding for finding in cli.json("scan", *arguments)["findings"]}


@pytest.fixture
def repository(tmp_path):
    """An edit that waits in a tfvars file, under a later commit that has nothing to do with it."""
    upstream = Upstream(tmp_path / "infra")
    backend = f'terraform {{\n  backend "local" {{ path = "{tmp_path}/state" }}\n}}\n'
    files = {"db/main.tf": backend + DB, "db/prod.tfvars": 'engine = "15"\n', ".gitignore": ".terraform\n"}
    upstream.commit(files, "Start")
    Stack(upstream.path / "db").apply("-var-file=prod.tfvars")
    upstream.commit({"db/prod.tfvars": 'engine = "16"\n'}, "Postgres 16")
    upstream.commit({"README.md": "Infra"}, "Fix a typo")
    return upstream


@pytest.mark.parametrize(("is_local", "git_processes"), [(True, 1), (False, 3)])
def test_a_first_scan_names_the_commit_and_later_ones_ask_nothing(
    cli, repository, started, is_local, git_processes
):
    place = {"path": "infra/db"} if is_local else {"path": "db", "git": {"url": repository.path}}
    cli.configure(workspaces=[{"name": "db", "var_files": "prod.tfvars", **place}])
    first = scanned(cli)["terraform_data.db"]
    assert (first["verdict"], '"Postgres 16"' in first["summary"]) == ("pending", True)
    assert not replans(started())

    assert scanned(cli)["terraform_data.db"]["summary"] == first["summary"]
    # A local folder is asked for its commit. A git source is fetched, looked up and tidied.
    assert tally(started()) == {"git": git_processes, "terraform": 2}


def test_a_phantoms_cascade_gets_a_history_of_its_own_only_once_it_stands_alone(recorder):
    history = Mock(return_value={})
    in_git = {"commit": Commit("abc", "Grow"), "sources": EvidenceSources(history)}
    recorder.plan(STAMP, FOLLOWER, times=2, **in_git)
    recorder.plan(FOLLOWER, source='resource "thing" "follower" { size = uuid() }', **in_git)
    asked = [[key.address for key in call.args[0]] for call in history.call_args_list]
    assert asked == [["thing.stamp"], ["thing.follower"]]


def test_only_a_run_with_a_question_is_judged_twice(recorder, monkeypatch):
    judged, history = Mock(wraps=judge_all), Mock(return_value={})
    monkeypatch.setattr("tfwatch.diagnosis.judgement.judge_all", judged)
    recorder.plan(change("thing.a"), times=3, commit=Commit("abc", "Grow"), sources=EvidenceSources(history))
    assert (judged.call_count, history.call_count) == (4, 1)


@pytest.fixture
def edge(cli, tmp_path, started):
    def applied(expression, **options):
        stack = Stack(tmp_path / "edge", env=provider_mirror(tmp_path))
        stack.write(EXTERNAL, **printing("applied")).apply().write(EXTERNAL, **printing(expression))
        cli.configure(workspaces=[{"name": "edge", "path": "edge", **options}])
        return stack

    return applied


def test_a_data_source_that_reads_the_clock_is_proven_at_once_and_only_once(cli, edge, started):
    edge("$(date +%s)")
    first = scanned(cli)[EDGE]
    assert (first["verdict"], first["cause"]) == ("phantom", "volatile_value")
    again = replans(started())
    assert len(again) in (2, 3)  # Three if this machine was slow to make the first.
    assert all(" -target=terraform_data.edge -out" in line for line in again)
    assert len(cli.json("runs")["runs"]) == 1

    assert scanned(cli)[EDGE]["verdict"] == "phantom"
    assert len(plans(started())) == 1


@pytest.mark.parametrize(
    ("expression", "count"),
    [("changed", 1), ("$(test -e ../rolled && echo 12:01 || { touch ../rolled; echo 12:00; })", 2)],
    ids=["changed once", "a minute rolls over"],
)
def test_a_value_that_settles_stays_real(cli, edge, started, expression, count):
    edge(expression)
    assert scanned(cli)[EDGE]["verdict"] == "pending"
    assert len(replans(started())) == count
    assert scanned(cli)[EDGE]["verdict"] == "pending"
    assert len(plans(started())) == 1


def test_replan_false_plans_once(cli, edge, started):
    edge("$(date +%s)", replan=False)
    assert scanned(cli)[EDGE]["verdict"] == "pending"
    assert not replans(started())


def test_a_replan_that_fails_does_not_fail_the_run(cli, edge):
    edge("").write(EXTERNAL, **{"build.sh": "mkdir ../once || exit 1\n" + printing("new")["build.sh"]})
    done = cli("scan")
    assert "Could not plan again" in done.stderr
    assert [run["result"] for run in cli.json("runs")["runs"]] == ["changes"]


def test_what_a_plan_writes_in_a_checkout_does_not_reach_the_next(cli, tmp_path, started):
    backend = f'terraform {{\n  backend "local" {{ path = "{tmp_path}/state" }}\n}}\n'
    Stack(tmp_path / "applied", env=cli.env).write(backend + EXTERNAL, **printing("applied")).apply()
    upstream = Upstream(tmp_path / "infra")
    upstream.commit({"main.tf": backend + EXTERNAL, **printing("$(echo >>archive; wc -l <archive)")})
    cli.configure(workspaces=[{"name": "edge", "git": {"url": upstream.path}}])
    assert scanned(cli)[EDGE]["verdict"] == "pending"
    assert len(replans(started())) == 1


def test_an_input_from_a_command_is_proven_at_once_and_its_cure_is_a_real_change(cli, tmp_path, started):
    module = 'variable "build" {}\nresource "terraform_data" "app" { triggers_replace = var.build }\n'
    state = f'terraform {{\n  backend "local" {{ path = "{tmp_path}/state" }}\n}}\n'
    unit = 'include { path = find_in_parent_folders("root.hcl") }\nterraform { source = "../../module" }\n'
    files = {"module/main.tf": state + module, "live/app/terragrunt.hcl": unit}
    write(tmp_path, files | {"live/root.hcl": 'inputs = { build = run_cmd("date", "+%s%N") }\n'})
    Stack(tmp_path / "module").apply("-var=build=first")
    shutil.rmtree(tmp_path / "module/.terraform")
    options = {"engine": tool("terragrunt"), "env": {"TG_TF_PATH": "terraform"}}
    cli.configure(workspaces=[{"name": "app", "path": "live/app", **options}])

    assert scanned(cli)["terraform_data.app"]["verdict"] == "phantom"
    assert len(replans(started())) in (2, 3)
    assert scanned(cli)["terraform_data.app"]["verdict"] == "phantom"
    assert len(plans(started())) == 1

    write(tmp_path, {"live/root.hcl": 'inputs = { build = "v2" }\n'})
    assert scanned(cli)["terraform_data.app"]["verdict"] == "pending"
    assert len(replans(started())) == 1


def test_a_replan_that_hangs_ends_with_the_runs_timeout(cli, edge):
    hangs = "mkdir ../once || sleep 600\n" + printing("new")["build.sh"]
    edge("", timeout="20s").write(EXTERNAL, **{"build.sh": hangs})
    assert "Timed out" in cli("scan").stderr
    assert [run["result"] for run in cli.json("runs")["runs"]] == ["changes"]


def test_under_remote_execution_nothing_is_planned_again(cli, edge, started, tmp_path):
    """A remote run saves a bookmark in place of the plan, and `show` fetches the plan's JSON."""
    remote = f"""#!/bin/sh
for last do saved=${{last#-out=}}; done
[ "$1" != show ] || exec terraform show -json {tmp_path}/run
terraform "$@"
code=$?
[ "$1" = plan ] && mv "$saved" {tmp_path}/run && echo '{{"remote_plan_format": 1}}' >"$saved"
exit $code
"""
    (write(tmp_path, {"remote": remote}) / "remote").chmod(0o755)
    edge("$(date +%s)", engine=tmp_path / "remote")
    assert scanned(cli)[EDGE]["verdict"] == "pending"
    assert not replans(started())
