import json
import subprocess

import pytest

from tests.engine.git.servers import Upstream
from tests.support.in_process import run_in_process
from tests.support.plans import STAMP, change, plan_json
from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tfwatch.plans.tracing import budget

REAL_CHANGE = CLEAN.replace("same", "other")


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def stack(tmp_path):
    """Its main branch has a phantom already."""
    stack = Stack(tmp_path / "repo" / "stacks" / "api").write(CLEAN + PHANTOM).apply()
    write(tmp_path / "repo", {".gitignore": "*.tfstate*\n.terraform\n"})
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"]):
        git(tmp_path / "repo", *command)
    return stack


def failing(answer):
    return [finding["address"] for finding in answer["findings"] if finding["fails"]]


def test_a_branch_fails_for_a_phantom_that_it_adds_and_not_for_a_real_change(cli, stack):
    stack.write(REAL_CHANGE + PHANTOM)
    assert failing(cli.json("check", stack.path, code=3)) == ["terraform_data.stamp"]
    assert "Passed." in cli("check", stack.path, "--base", "main").stdout

    stack.write(REAL_CHANGE + PHANTOM + PHANTOM.replace('stamp"', 'nonce"'))
    error, notice, _ = cli(
        "check", stack.path, "--base", "main", "--format", "github", code=3
    ).stdout.splitlines()
    assert error.startswith("::error file=stacks/api/main.tf,line=6,title=phantom%3A terraform_data.nonce")
    assert notice.startswith("::notice file=stacks/api/main.tf,line=3,")
    assert git(stack.path, "status", "--short") == " M main.tf\n"
    assert not cli.home.exists()


def test_a_saved_plan_and_its_json_are_checked_alike(cli, stack):
    stack.write(CLEAN + PHANTOM + PHANTOM.replace('stamp"', 'nonce"')).run("plan", "-out=tfplan")
    (cli.folder / "plan.json").write_text(stack.run("show", "-json", "tfplan"))
    saved = cli.json("check", stack.path / "tfplan", "--base", "main", code=3)
    assert failing(saved) == ["terraform_data.nonce"]
    assert cli.json("check", "plan.json", "--source", stack.path, "--base", "main", code=3) == saved
    assert "--source" in cli("check", "plan.json", code=1).stderr
    assert (
        "no commit trunk"
        in cli("check", "plan.json", "--source", stack.path, "--base", "trunk", code=1).stderr
    )


def test_with_history_at_hand_only_new_findings_fail_and_nothing_is_recorded(cli, stack):
    cli("scan", stack.path)
    assert cli.json("check", stack.path)["baseline"] == "the history of repo/stacks/api"
    stack.write(CLEAN.replace('"same"', "uuid()") + PHANTOM)
    assert failing(cli.json("check", stack.path, code=3)) == ["terraform_data.steady"]
    assert len(cli.json("runs")["runs"]) == 1


def test_a_plan_that_fails_is_not_a_pass(cli, tmp_path):
    write(tmp_path, {"main.tf": "{"})
    assert "main.tf:1" in cli("check", code=1).stderr


def test_a_selection_that_is_ignored_is_told(cli, tmp_path):
    write(tmp_path, {"main.tf": CLEAN})
    cli.env["TF_WORKSPACE"] = "blue"
    assert "Ignored TF_WORKSPACE" in cli("check").stderr


def test_the_wrong_source_is_not_a_pass(cli, tmp_path):
    write(tmp_path, {"main.tf": CLEAN, "plan.json": plan_json(change("thing.a", unknown=["size"])).decode()})
    assert "declares none" in cli("check", "plan.json", "--source", ".", code=1).stderr
    assert "declares none" in cli("ingest", "plan.json", "-w", "w", "--source", ".").stderr
    assert "is source, not a plan" in cli("check", "main.tf", code=1).stderr


def test_fail_on_adds_to_proven_phantoms(cli, tmp_path):
    secret = change("thing.a")
    secret["change"]["after_sensitive"] = {"size": True}
    write(tmp_path, {"main.tf": 'resource "thing" "a" { size = 2 }', "plan.json": plan_json(secret).decode()})
    assert "sensitive_trigger" in cli("check", "plan.json", "--source", ".").stdout
    assert failing(
        cli.json("check", "plan.json", "--source", ".", "--fail-on", "suspected,hazard", code=3)
    ) == ["thing.a"]


def test_a_comment_fits_the_limit_and_users_text_stays_inside_its_fence(cli, tmp_path):
    planned = [change(f'thing.a["{n} ```\n@all <b>,%"]', unknown=["size"]) for n in range(400)]
    write(
        tmp_path,
        {"main.tf": 'resource "thing" "a" { size = uuid() }', "plan.json": plan_json(*planned).decode()},
    )
    comment = cli("check", "plan.json", "--source", ".", "--format", "markdown", code=3).stdout
    assert 60_000 < len(comment.encode()) <= 65_536
    assert comment.rstrip().endswith("more. `tfwatch check --json` lists them all.")
    assert "@all" not in "".join(comment.split("````")[::2])
    annotations = cli("check", "plan.json", "--source", ".", "--format", "github", code=3).stdout.splitlines()
    assert sum(line.startswith("::error") for line in annotations) == 10
    assert annotations[9].endswith("And 391 more, in this step's log.")
    assert len(annotations) == 402
    assert "<b>%2C%25" in annotations[0]


def test_a_partial_plan_passes_only_with_a_word_in_every_format(cli, tmp_path):
    write(tmp_path, {"main.tf": CLEAN, "plan.json": plan_json(complete=False).decode()})
    for style in ("terminal", "markdown", "github"):
        done = cli("check", "plan.json", "--source", ".", "--format", style)
        assert "Passed, but the plan is partial." in done.stdout
        assert "as with -target" in (done.stderr if style == "terminal" else done.stdout)
    assert cli.json("check", "plan.json", "--source", ".")["partial"]


def test_a_destroy_plan_is_judged_by_check_and_leaves_the_history_as_it_was(cli, stack):
    cli("scan", stack.path)
    (before,) = cli.json("status")["findings"]
    stack.run("plan", "-destroy", "-out=tfplan")
    assert "as with -destroy" in cli("ingest", stack.path / "tfplan", "-w", before["workspace"]).stderr
    assert cli.json("status")["findings"] == [before]
    answer = cli.json("check", stack.path / "tfplan", "--base", "main", "--fail-on", "pending", code=3)
    assert sorted(failing(answer)) == ["terraform_data.stamp", "terraform_data.steady"]


def test_a_real_change_that_rides_on_an_old_phantom_is_shown_and_counts(cli, tmp_path):
    planned = change("thing.a", "update", {"at": "then", "size": 1}, {"size": 2}, unknown=["at"])
    source = 'resource "thing" "a" {\n  at = timestamp()\n  size = %d\n}'
    write(tmp_path, {"main.tf": source % 1})
    for command in (["init", "-b", "main"], ["add", "main.tf"], ["commit", "-m", "Start"]):
        git(tmp_path, *command)
    write(tmp_path, {"main.tf": source % 2, "plan.json": plan_json(planned).decode()})
    check = ("check", "plan.json", "--source", ".", "--base", "main", "--fail-on")
    assert "[also pending: size]" in cli(*check, "drift").stdout
    assert failing(cli.json(*check, "pending", code=3)) == ["thing.a"]


def test_source_that_cannot_be_parsed_is_told(cli, tmp_path):
    files = {"main.tf": 'resource "thing" "a" { size = 2 }', "odd.tf": "locals { a = = }"}
    write(tmp_path, files | {"plan.json": plan_json(change("thing.a")).decode()})
    assert "Could not parse all of odd.tf" in cli("check", "plan.json", "--source", ".").stderr


def test_a_value_too_costly_to_trace_is_no_pass(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_RESERVE", 1_000)
    monkeypatch.setattr(budget, "_FOR_EACH_VALUE", 100)
    monkeypatch.setattr(budget, "_QUICK", 100)
    source = """
    variable "n" {}
    locals { at = timestamp() }
    resource "thing" "a" { size = [for a in var.n : [for b in var.n : a == b ? local.at : "x"]] }
    """
    planned = plan_json(change("thing.a", unknown=["size"]), variables={"n": {"value": list(range(200))}})
    write(tmp_path, {"main.tf": source, "plan.json": planned.decode()})
    command = ["tfwatch", "check", "plan.json", "--source", ".", "--json"]
    done = run_in_process(command, cwd=tmp_path, env=cli.environment, input="")
    assert done.returncode == 1
    assert "budget ran out for thing.a" in done.stderr
    assert not json.loads(done.stdout)["passed"]


def test_history_names_the_commit_and_decides_nothing(cli, tmp_path):
    """A run would suspect `old`: the source has never asked for what the state holds."""
    repository = Upstream(tmp_path / "infra")
    repository.commit({"main.tf": 'resource "thing" "old" { size = 2 }\n'}, "Add it")
    repository.commit({"stamp.tf": 'resource "thing" "stamp" { size = timestamp() }\n'}, "Stamp builds")
    repository.commit({}, "Fix a typo")
    repository.git("clone", "--depth=1", f"file://{repository.path}", str(tmp_path / "shallow"))
    (cli.folder / "plan.json").write_bytes(plan_json(change("thing.old"), STAMP))

    def checked(source):
        answer = cli.json("check", "plan.json", "--source", source, "--fail-on", "suspected", code=3)
        return [(each["verdict"], each["fails"], each["commit"]) for each in answer["findings"]]

    full, shallow = checked("infra"), checked("shallow")
    assert [commit["subject"] for *_, commit in full] == ["Stamp builds", "Add it"]
    assert (
        [each[:2] for each in full]
        == [each[:2] for each in shallow]
        == [("phantom", True), ("pending", False)]
    )
    assert '"Stamp builds" by ' in cli("check", "plan.json", "--source", "infra", code=3).stdout
