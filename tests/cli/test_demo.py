"""The demo, as a newcomer meets it: with git and an engine, and no `tfwatch` on PATH."""

import os
import re
import shutil
import subprocess

import pytest

from tests.support.cli import Cli
from tests.support.tools import ROOT, tool
from tests.support.transcripts import commands, steady

SCREEN = 24


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory):
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not shutil.which("tfwatch", path=folder))
    return Cli(tmp_path_factory.mktemp("new comer"), {"PATH": path})


@pytest.fixture(scope="module")
def demo(newcomer):
    return newcomer("demo", "--no-serve", "--engine", tool("tofu"))


def paste(newcomer, lines, **env):
    env = newcomer.environment | env
    done = subprocess.run(["sh", "-e"], input=lines, cwd="/", env=env, capture_output=True, text=True)
    assert done.returncode == 0, lines + done.stderr
    return done.stdout


def test_the_readme_shows_what_it_prints(demo):
    (sample,) = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    shown, printed = commands(sample), commands(demo.stdout)
    assert len(shown) == 2
    for (command, output), (pasted, actual) in zip(shown, printed, strict=True):
        assert pasted.endswith(command.removeprefix("tfwatch"))
        assert steady(output) == steady(actual)


def test_a_commit_a_group_and_drift_fit_a_small_screen(newcomer, demo):
    status = paste(newcomer, commands(demo.stdout)[0][0], COLUMNS="80")
    progress = demo.stderr.partition("\n\n")[0]
    assert len(f"{progress}\n\n$\n{status}".splitlines()) <= SCREEN
    for strength in ('"Longer passwords"', "3 workspaces", "one rule added outside Terraform"):
        assert strength in " ".join(status.split())


def test_every_command_that_it_prints_can_be_pasted(newcomer, demo):
    for command, output in commands(demo.stdout):
        assert steady(paste(newcomer, command)) == steady(output)

    suggested = re.findall(r"^  (.*)", demo.stderr, re.MULTILINE)
    assert len(suggested) >= 3
    assert all(paste(newcomer, command) for command in suggested)

    (alias,) = re.findall(r"alias tfwatch=.*", demo.stderr)
    assert "firewall" in paste(newcomer, f"{alias}\ntfwatch status", TFWATCH_SERVER="http://127.0.0.1:1")
