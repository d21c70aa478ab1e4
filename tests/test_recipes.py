"""The pipeline recipes in the docs, command by command, against a real daemon."""

import os
import re
import subprocess

import pytest
import yaml

from tests.support.cli import TFWATCH
from tests.support.stacks import CLEAN, PHANTOM, Stack
from tests.support.tools import ROOT, tool

GITHUB, GITLAB, ATLANTIS = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs" / "pipelines.md").read_text(), re.DOTALL
)
ATLANTIS_STEPS = {
    "init": "terraform init",
    "plan": 'terraform plan -out="$PLANFILE"',
    "apply": "terraform apply -auto-approve",
}


def commands(recipe):
    """The gate's, and the apply's."""
    loaded = yaml.safe_load(recipe)
    if recipe is GITHUB:
        return [[step["run"] for step in job["steps"] if "run" in step] for job in loaded["jobs"].values()]
    if recipe is GITLAB:
        return [job["script"] for job in loaded.values()]
    stages = loaded["workflows"]["default"].values()
    return [
        [ATLANTIS_STEPS[step] if isinstance(step, str) else step["run"] for step in s["steps"]]
        for s in stages
    ]


def test_actionlint_accepts_the_workflow():
    done = subprocess.run([tool("actionlint"), "-"], input=GITHUB, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("recipe", [GITHUB, GITLAB, ATLANTIS], ids=["github", "gitlab", "atlantis"])
def test_a_recipe_reports_the_apply_and_stops_a_phantom(cli, tmp_path, recipe):
    gate, apply = commands(recipe)
    stack = Stack(tmp_path / "repo").write(CLEAN).apply()
    with cli.start("serve") as daemon:
        env = cli.environment | {
            "PATH": f"{TFWATCH.parent}{os.pathsep}{cli.environment['PATH']}",
            "TFWATCH_HOME": str(tmp_path / "runner"),
            "TFWATCH_SERVER": daemon.url,
            "GITHUB_BASE_REF": "main",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD",
            "PLANFILE": str(stack.path / "default.tfplan"),
            "PROJECT_NAME": "prod",
        }

        def run(lines):
            return subprocess.run(["sh", "-ec", "\n".join(lines)], cwd=stack.path, env=env).returncode

        assert run(["git init -q", "git add main.tf", "git commit -qm Start", "git branch origin/main"]) == 0
        assert run(apply) == 0
        stack.write(CLEAN + PHANTOM)
        assert run(gate) == 3
    (recorded,) = cli.json("runs")["runs"]
    assert (recorded["workspace"], recorded["result"], recorded["after_apply"]) == ("prod", "clean", True)
