"""Recorded plan sequences. Whether each change is a phantom was settled by applying it."""

import json
from pathlib import Path

import pytest
import yaml

from tests.diagnosis.support import Watcher
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import read_directory

CASES = sorted((Path(__file__).parent / "corpus").iterdir())


def replay(case, watcher, *, with_source=True):
    for run in json.loads((case / "runs.json").read_text()):
        plan = read_plan((case / run["plan"]).read_bytes(), run["plan"])
        source = read_directory(case / run["config"]) if with_source else None
        yield run.get("label"), watcher.capture(Capture(plan, source, run["serial"]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_recorded_workspace_gets_the_right_answers(case):
    spec = yaml.safe_load((case / "case.yaml").read_text())
    watcher = Watcher(show_values=True)
    checkpoints = {label: findings for label, findings in replay(case, watcher) if label}

    for label, expected in spec["expect"].items():
        assert set(checkpoints[label]) == {want["address"] for want in expected}
        for want in expected:
            got = checkpoints[label][want["address"]]
            assert (got.action, got.cause, got.root) == (
                want.get("action"),
                want.get("cause"),
                want.get("root"),
            )
            assert got.verdict in (want.get("truth"), "suspected")
            assert list(got.hazards) == want.get("hazards", [])
            assert list(got.attributes) == want.get("attributes", list(got.attributes))
            if label == "applied" and want.get("truth") == "phantom":
                assert got.verdict == "phantom"
    assert not [secret for secret in spec.get("secrets", []) if secret.encode() in watcher.everything]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_without_the_source_no_real_change_becomes_a_phantom(case):
    expect = yaml.safe_load((case / "case.yaml").read_text())["expect"]
    for label, findings in replay(case, Watcher(), with_source=False):
        for want in expect.get(label, []):
            if want.get("truth") in ("pending", "drift"):
                assert findings[want["address"]].verdict in (want["truth"], "suspected")
