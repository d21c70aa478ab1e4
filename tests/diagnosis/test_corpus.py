"""Recorded plan sequences. Whether each change is a phantom was settled by applying it."""

import json
from pathlib import Path

import msgspec
import pytest
import yaml

from tests.diagnosis.support import Watcher
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import read_directory

CORPUS = Path(__file__).parent / "corpus"
CASES = sorted(file.parent for file in CORPUS.glob("*/case.yaml"))
MISSES = yaml.safe_load((CORPUS / "misses.yaml").read_text())


def captures(case, *, with_source=True):
    for run in json.loads((case / "runs.json").read_text()):
        plan = read_plan((case / run["plan"]).read_bytes(), run["plan"])
        source = read_directory(case / run["config"]) if with_source else None
        yield run.get("label"), Capture(plan, source, run["serial"])


def replay(case, watcher, **options):
    return ((label, watcher.capture(capture)) for label, capture in captures(case, **options))


def misses(want, got):
    """Where the answer differs from the truth, what it is."""
    truth = {
        "verdict": want.get("truth"),
        "cause": want.get("cause"),
        "hazards": want.get("hazards", []),
        "attributes": sorted(want.get("attributes", got.attributes if got else [])),
    }
    if got is None:
        return {"found": False}
    assert (got.action, got.root) == (want.get("action"), want.get("root", got.root))
    answer = msgspec.to_builtins({name: getattr(got, name) for name in truth})
    answer |= {name: list(answer[name]) for name in ("hazards", "attributes")}
    return {name: answer[name] for name in truth if answer[name] != truth[name]}


def all_misses(case, watcher):
    expect = yaml.safe_load((case / "case.yaml").read_text())["expect"]
    phantoms = {
        want["address"] for wants in expect.values() for want in wants if want.get("truth") == "phantom"
    }
    found = {}
    for label, findings in replay(case, watcher):
        assert {address for address, got in findings.items() if got.verdict == "phantom"} <= phantoms
        if label in expect:
            assert set(findings) <= {want["address"] for want in expect[label]}
            for want in expect[label]:
                found[f"{label} {want['address']}"] = misses(want, findings.get(want["address"]))
    return {name: miss for name, miss in found.items() if miss}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_recorded_workspace_gets_the_right_answers_but_for_the_known_misses(case):
    watcher = Watcher(show_values=True)
    assert all_misses(case, watcher) == MISSES.get(case.name, {})
    secrets = yaml.safe_load((case / "case.yaml").read_text()).get("secrets", [])
    assert not [secret for secret in secrets if secret.encode() in watcher.everything]


def test_no_known_miss_is_a_false_phantom_or_a_false_hazard():
    known = [miss for case in MISSES.values() for miss in case.values()]
    assert not [miss for miss in known if miss.get("verdict") == "phantom" or miss.get("hazards")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_without_the_source_no_real_change_becomes_a_phantom(case):
    expect = yaml.safe_load((case / "case.yaml").read_text())["expect"]
    for label, findings in replay(case, Watcher(), with_source=False):
        for want in expect.get(label, []):
            if want.get("truth") in ("pending", "drift"):
                assert findings[want["address"]].verdict != "phantom"
