"""Replay the recorded workspaces through `tfwatch ingest`, and count the right answers."""

import json
import shutil
import subprocess
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import yaml

from tests.support.cli import Cli
from tests.support.tools import ROOT

CORPUS = ROOT / "tests" / "diagnosis" / "corpus"
MODES = FIRST_SCAN, WATCHING, REPORTING = "first scan", "only watching", "with --after-apply"
BEFORE_ANY_APPLY = ("unapplied", "introduced")
REAL = ("pending", "drift")


class Moment(NamedTuple):
    """A plan, and what led up to it since the one before."""

    run: dict
    merged: list[str]
    after_apply: bool


def run(cli):
    right, asked = defaultdict(Counter), defaultdict(Counter)
    cases = sorted(file.parent for file in CORPUS.glob("*/case.yaml"))
    for case in cases:
        folder = cli.folder / case.name
        for mode, figure, holds in _replay(case, folder):
            asked[figure][mode] += 1
            right[figure][mode] += holds
        shutil.rmtree(folder)
    print(f"  {len(cases)} workspaces | {' | '.join(MODES)}")
    for figure in sorted(asked):
        cells = [f"{right[figure][mode]} of {asked[figure][mode]}" for mode in MODES]
        print(f"  {figure} | {' | '.join(cells)}")


def _replay(case, folder):
    """The three modes read one repository, and each has a home of its own."""
    spec = yaml.safe_load((case / "case.yaml").read_text())
    runs = json.loads((case / "runs.json").read_text())
    source = folder / "source"
    source.mkdir(parents=True)
    _git(source, "init", "-q")
    at = datetime.now(UTC) - timedelta(hours=len(runs) + 1)
    for number, moment in enumerate(_moments(spec["steps"], runs)):
        at += timedelta(hours=1)
        for revision in moment.merged:
            _check_out(case / "config" / revision, source)
            _git(source, "add", "--all", "--force")
            _git(source, "commit", "-q", "--allow-empty", "-m", revision)
        _check_out(case / moment.run["config"], source)
        label = moment.run.get("label")
        for mode in MODES if label in spec["expect"] else (WATCHING, REPORTING):
            home = folder / (f"{mode} {number}" if mode == FIRST_SCAN else mode)
            options = ["--source", source, "--at", at.isoformat(), "-w", "recorded"]
            if moment.run.get("serial") is not None:
                options += ["--serial", moment.run["serial"]]
            if mode == REPORTING and moment.after_apply:
                options.append("--after-apply")
            answer = Cli(folder, {"TFWATCH_HOME": str(home)}).json(
                "ingest", case / moment.run["plan"], *options
            )
            found = {each["address"]: each for each in answer["findings"] if not each["deposed"]}
            for want in spec["expect"].get(label, ()):
                yield from ((mode, *mark) for mark in _marks(label, want, found.get(want["address"], {})))


def _moments(steps, runs):
    plans, merged, after_apply = iter(runs), [], False
    for step in steps:
        verb, argument = next(iter(step.items())) if isinstance(step, dict) else (step, None)
        if verb == "plan":
            yield Moment(next(plans), merged, after_apply)
            merged = []
        elif verb == "config":
            merged.append(argument)
        # A pipeline reports a complete apply, before anything else can happen.
        only_waits = verb == "shell" and argument.split()[:-1] == ["sleep"]
        after_apply = (verb == "apply" and not argument) or (after_apply and only_waits)


def _marks(label, want, got):
    verdict = got.get("verdict")
    for hazard in want.get("hazards", ()):
        yield "hazards found", hazard in got.get("hazards", ())
    if "action" not in want:
        return
    if want["truth"] == "phantom":
        when = "before" if label.startswith(BEFORE_ANY_APPLY) else "after"
        yield f"phantoms proven {when} an apply", verdict == "phantom"
        yield f"phantoms proven or suspected {when} an apply", verdict in ("phantom", "suspected")
    else:
        yield "real changes called phantoms", verdict == "phantom"
        yield "real changes called pending or drift", verdict in REAL
    yield "right cause", got.get("cause") == want["cause"]
    if "root" in want:
        yield "right root", got.get("root") == want["root"]
    if "commit" in want:
        yield "right commit", (got.get("commit") or {}).get("subject") == want["commit"]


def _check_out(revision, source):
    for entry in source.iterdir():
        if entry.is_file():
            entry.unlink()
        elif entry.name != ".git":
            shutil.rmtree(entry)
    # With its old time, git would take an edited file of the same size for unchanged.
    shutil.copytree(revision, source, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _git(source, *arguments):
    identity = ["-c", "user.name=benchmarks", "-c", "user.email=benchmarks@example.com"]
    subprocess.run(["git", "-C", source, *identity, *arguments], check=True, capture_output=True)
