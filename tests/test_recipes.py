"""The pipeline recipes in the docs, command by command, against a real daemon."""

import os
import re
import subprocess

import pytest
import yaml

from tests.cli.test_check_comment import NO_PIPELINE
from tests.support.cli import TFWATCH
from tests.support.stacks import CLEAN, PHANTOM, Stack
from tests.support.tools import ROOT, tool

GITHUB, GITLAB, ATLANTIS = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs" / "pipelines.md").read_text(), re.DOTALL
)
EXAMPLES = ("github-workflow.yml", "gitlab-ci.yml")
FIRST_COMMIT = ["git init -q", "git add main.tf", "git commit -qm Start", "git branch origin/main"]
# Atlantis's own steps have the project's engine and var file, which a `run` step has not.
ATLANTIS_STEPS = {
    "init": '"$PROJECT_ENGINE" init',
    "plan": '"$PROJECT_ENGINE" plan -out="$PLANFILE" -var-file="env/$WORKSPACE.tfvars"',
    "show": '"$PROJECT_ENGINE" show -json "$PLANFILE" > "$SHOWFILE"',
    "apply": '"$PROJECT_ENGINE" apply "$PLANFILE"',
}


def commands(recipe):
    """The gate's, and the apply's."""
    loaded = yaml.safe_load(recipe)
    if recipe is GITHUB:
        return [[step["run"] for step in job["steps"] if "run" in step] for job in loaded["jobs"].values()]
    if recipe is GITLAB:
        return [job["script"] for job in loaded.values()]
    return [list(map(atlantis_command, stage["steps"])) for stage in loaded["workflows"]["default"].values()]


def atlantis_command(step):
    (name,) = [step] if isinstance(step, str) else step
    return step["run"] if name == "run" else ATLANTIS_STEPS[name]


@pytest.fixture
def runner(cli, tmp_path):
    """Runs steps in the repository, each in a shell of its own, and gives the first code that is not 0."""
    with cli.start("serve") as daemon:
        env = (
            cli.environment
            | NO_PIPELINE
            | {
                "PATH": f"{TFWATCH.parent}{os.pathsep}{cli.environment['PATH']}",
                "TFWATCH_HOME": str(tmp_path / "runner"),
                "TFWATCH_SERVER": daemon.url,
            }
        )

        def run(steps, **variables):
            for step in steps:
                if code := subprocess.call(["sh", "-c", step], cwd=tmp_path / "repo", env=env | variables):
                    return code
            return 0

        yield run


def test_actionlint_accepts_the_workflow():
    done = subprocess.run([tool("actionlint"), "-"], input=GITHUB, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_examples_are_the_recipes_gates():
    github, gitlab = (yaml.safe_load((ROOT / "examples" / name).read_text()) for name in EXAMPLES)
    assert github["jobs"]["gate"].items() <= yaml.safe_load(GITHUB)["jobs"]["gate"].items()
    assert gitlab["gate"] == yaml.safe_load(GITLAB)["gate"]


@pytest.mark.parametrize("recipe", [GITHUB, GITLAB], ids=["github", "gitlab"])
def test_a_recipe_reports_the_apply_and_stops_a_phantom(cli, runner, tmp_path, recipe):
    gate, apply = commands(recipe)
    stack = Stack(tmp_path / "repo").write(CLEAN).apply()
    assert runner(FIRST_COMMIT) == 0
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=stack.path, text=True).strip()
    assert runner(apply, GITHUB_SHA=commit, CI_COMMIT_SHA=commit) == 0
    stack.write(CLEAN + PHANTOM)
    assert runner(gate, GITHUB_BASE_REF="main", CI_MERGE_REQUEST_DIFF_BASE_SHA=commit) == 3
    (recorded,) = cli.json("runs")["runs"]
    assert (recorded["workspace"], recorded["result"], recorded["after_apply"]) == ("prod", "clean", True)


def test_the_atlantis_recipe_plans_with_the_projects_engine_and_var_file(cli, runner, tmp_path):
    gate, apply = commands(ATLANTIS)
    sized = """
        terraform { required_version = "~> 1.5.0" }
        variable "size" { default = "small" }
        resource "terraform_data" "sized" { input = var.size }
    """
    stack = Stack(tmp_path / "repo").write(sized, **{"env/default.tfvars": 'size = "large"'})
    project = {
        "PROJECT_ENGINE": str(tool("terraform-1.5", "terraform")),
        "PLANFILE": str(stack.path / "default.tfplan"),
        "SHOWFILE": str(stack.path / "default.json"),
        "PROJECT_NAME": "",
        "REPO_REL_DIR": ".",
        "WORKSPACE": "default",
    }
    assert runner([*FIRST_COMMIT, *gate, *apply], **project) == 0
    assert runner([*gate, *apply], COMMENT_ARGS="-target=terraform_data.sized", **project) == 0
    assert not list(stack.path.glob("*.tfplan"))
    stack.write(sized + PHANTOM)
    assert runner(gate, **project) == 3
    (recorded,) = cli.json("runs")["runs"]
    assert recorded["workspace"] == ".:default"
    assert (recorded["result"], recorded["after_apply"]) == ("clean", True)
