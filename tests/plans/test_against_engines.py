"""The engine is the judge: what is proven from the source must still be planned after an apply."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from tests.plans import generated
from tests.support.stacks import Stack, write
from tests.support.tools import tool
from tfwatch.diagnosis.lookahead import outlook
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import read_saved

# For a longer search: TRACING_SEEDS="2 3 4" TRACING_CASES=900
SEEDS = os.environ.get("TRACING_SEEDS", "1").split()
CASES = int(os.environ.get("TRACING_CASES", "240"))


def attempt(stack, *arguments):
    return subprocess.run(
        [stack.engine, *arguments], cwd=stack.path, env=os.environ | stack.env, capture_output=True
    )


def plan_the_valid(stack, triggers):
    """Drop the cases that the engine refuses, until it can plan the rest."""
    while True:
        write(stack.path, generated.files(triggers))
        done = attempt(stack, "plan", "-json", "-input=false", "-out=plan")
        if done.returncode == 0:
            return triggers
        messages = map(json.loads, done.stdout.splitlines())
        places = [each["diagnostic"].get("range", {}) for each in messages if each["@level"] == "error"]
        refused = {place["start"]["line"] for place in places if place.get("filename") == "cases.tf"}
        assert refused, done.stdout + done.stderr
        triggers = dict(case for line, case in enumerate(triggers.items(), 1) if line not in refused)


def saved_plan(stack):
    return read_plan(stack.run("show", "-json", "plan").encode(), "plan")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_every_proven_phantom_outlives_an_apply(engine, seed, tmp_path):
    stack = Stack(tmp_path, tool(engine), generated.INPUTS)
    write(tmp_path, generated.files({}))
    stack.run("init", "-input=false")
    triggers = plan_the_valid(stack, generated.cases(f"{engine} {seed}", CASES))
    capture = Capture(saved_plan(stack), read_saved(tmp_path / "plan", tmp_path).snapshot, 0)
    findings = outlook(capture, datetime.now(UTC)).findings
    proven = {key.address.partition(".")[2] for key, found in findings.items() if found.verdict == "phantom"}

    attempt(stack, "apply", "-input=false", "plan")  # A few cases fail only once their values are known.
    time.sleep(1)  # For `plantimestamp()` to move.
    plan_the_valid(stack, triggers)
    again = saved_plan(stack).changes
    unsettled = {change.name for change in again if change.action == "replace"}
    proven -= {change.name for change in again if change.action == "create"}

    print(f"{len(triggers)} valid, {len(unsettled)} unsettled, {len(proven)} proven")
    assert [triggers[name] for name in sorted(proven - unsettled)] == []
    assert len(proven) > len(unsettled) / 2 > CASES / 10
