"""Replay the recorded workspaces with real engines, run `fix` on each phantom, and check each patch."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import yaml

from benchmarks.accuracy import CORPUS
from tests.support.cli import TFWATCH, Cli
from tests.support.moto import moto
from tests.support.stacks import Stack, provider_mirror
from tests.support.tools import installed, tool

PROVIDERS = {"archive", "aws", "external", "local", "null", "random", "terraform", "time", "tls"}
SLOW = {"aws-estate", "core-rotation-shorter-than-gap"}  # 129 resources, and five minutes of waiting.
CURE, SILENCER, REFUSAL, BAD = "cure", "silencer", "refusal", "BAD PATCH"


def run(cli, only=()):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    outcomes = Counter()
    for case in sorted(file.parent for file in CORPUS.glob("*/case.yaml")):
        spec = yaml.safe_load((case / "case.yaml").read_text())
        if _can_run(case, spec) and (not only or case.name in only):
            (folder := cli.folder / case.name).mkdir()
            with moto() if spec.get("aws") else nullcontext(provider_mirror(folder)) as env:
                for outcome, address, note in Replay(case, spec, folder, env).outcomes():
                    outcomes[outcome] += 1
                    print(f"  {case.name} | {address} | {outcome} | {note}", flush=True)
            shutil.rmtree(folder)
    print("  " + ", ".join(f"{name}: {outcomes[name]}" for name in (CURE, SILENCER, REFUSAL, BAD)))


def _phantoms(spec):
    """The last checkpoint that has any, and those of them that follow from no other."""
    found = {
        label: [each["address"] for each in changes if each.get("truth") == "phantom" and "root" not in each]
        for label, changes in spec["expect"].items()
    }
    labels = (step.get("plan") for step in reversed(spec["steps"]) if isinstance(step, dict))
    return next(((label, found[label]) for label in labels if found.get(label)), None)


def _can_run(case, spec):
    if not _phantoms(spec) or case.name in SLOW:
        return False
    plans = (json.loads(file.read_text()) for file in case.glob("plans/*.json"))
    used = {each["type"].partition("_")[0] for plan in plans for each in plan.get("resource_changes", ())}
    return used <= PROVIDERS


class Replay:
    def __init__(self, case, spec, folder, env):
        program, _, version = spec["engine"].partition("-")
        # A case may look for the providers beside the engine.
        (engine := folder / "bin" / program).parent.mkdir()
        engine.symlink_to(tool(spec["engine"].rpartition(".")[0] if version else program, program))
        (folder / "plugins").symlink_to(installed("providers") / "plugins")
        path = os.pathsep.join([str(engine.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env = env | {"PATH": path, "AWS_DEFAULT_REGION": "us-east-1"}
        self.case, self.spec = case, spec
        self.stack, self.cli = Stack(folder / "stack", engine, self.env), Cli(folder, self.env)
        self.stack.path.mkdir()
        self.applied = False

    def outcomes(self):
        last, addresses = _phantoms(self.spec)
        self._shell("git init -q")
        for step in self.spec["steps"]:
            [(kind, argument)] = step.items() if isinstance(step, dict) else [(step, None)]
            self._step(kind, argument)
            if (kind, argument) == ("plan", last):
                break
        patches = {address: self._fix(address) for address in addresses}
        before = self._planned()
        # One that needs an apply comes last, since that moves the state.
        for address, done in sorted(patches.items(), key=lambda each: "one last time" in each[1].stderr):
            said = [
                line
                for line in done.stderr.splitlines()
                if line.startswith(("No cure", "Error", "Cure", "Silencer"))
            ]
            yield self._judge(address, done, before), address, " ".join(said) or done.stderr[-300:]

    def _step(self, kind, argument):
        if kind == "config":
            ignored = shutil.ignore_patterns(".terraform.lock.hcl")
            shutil.copytree(
                self.case / "config" / argument, self.stack.path, ignore=ignored, dirs_exist_ok=True
            )
            self.stack.run("init", "-input=false")
        elif kind == "env":
            self.env.update(argument)
        elif kind == "shell":
            self._shell(argument)
        elif kind in ("apply", "failed_apply"):
            self._shell(f"{'! ' * (kind != 'apply')}{self.stack.engine} apply -auto-approve {argument or ''}")
            self.applied = True
        elif kind == "plan":
            workspace = {
                "name": "case",
                "path": self.stack.path,
                "engine": self.stack.engine,
                "env": self.env,
            }
            self.cli.configure(workspaces=[workspace])
            self.cli("scan", "case", *["--after-apply"] * self.applied)
            self.applied = False
        else:
            raise ValueError(f"{self.case.name} has a step that cannot be replayed: {kind}")

    def _fix(self, address):
        command = [TFWATCH, "fix", address]
        done = subprocess.run(
            command, cwd=self.cli.folder, env=self.cli.environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def _judge(self, address, done, before):
        """In the original folder, it must apply, keep the format, end the change and start no other."""
        if done.returncode:
            return REFUSAL
        was_formatted = self._is_formatted()
        self._shell("git apply", done.stdout)
        if "one last time" in done.stderr:
            self.stack.run("apply", "-auto-approve")
        after, is_formatted = self._planned(), self._is_formatted()
        self._shell("git apply --reverse", done.stdout)
        leaks = any(secret in done.stdout + done.stderr for secret in self.spec.get("secrets", ()))
        if address in after or not after <= before or was_formatted > is_formatted or leaks:
            return BAD
        return CURE if "\nCure: " in done.stderr else SILENCER

    def _planned(self):
        file = self.cli.folder / "plan"
        self.stack.run("plan", "-input=false", f"-out={file}")
        changes = json.loads(self.stack.run("show", "-json", file)).get("resource_changes", ())
        return {each["address"] for each in changes if each["change"]["actions"] not in (["no-op"], ["read"])}

    def _is_formatted(self):
        command = [self.stack.engine, "fmt", "-check", "-recursive"]
        return subprocess.run(command, cwd=self.stack.path, capture_output=True).returncode == 0

    def _shell(self, script, stdin=""):
        command, env = ["bash", "-c", script], os.environ | self.env
        done = subprocess.run(
            command, cwd=self.stack.path, env=env, input=stdin, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
