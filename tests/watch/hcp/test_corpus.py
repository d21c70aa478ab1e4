"""The recorded cases as runs on HCP Terraform, days apart: one for each apply and each checkpoint."""

import hashlib
import json
from datetime import timedelta

import pytest
import yaml

from tests.diagnosis.test_corpus import CASES
from tests.support.hcp.records import version
from tests.support.plans import plan_json

APPLIES = ("apply", "failed_apply")


def read(case):
    return yaml.safe_load((case / "case.yaml").read_text())


def has_a_real_change(case):
    wanted = (want for wants in read(case)["expect"].values() for want in wants)
    return any("action" in want and want["truth"] != "phantom" for want in wanted)


def uploaded(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    texts = {str(file.relative_to(folder)): file.read_text(errors="replace") for file in files}
    return version(texts, hashlib.sha1(folder.name.encode()).hexdigest())


def replay(case, workspace):
    """Yields each plan's checkpoint, or None, once the workspace has that run."""
    steps = [
        next(iter(step.items())) if isinstance(step, dict) else (step, None) for step in read(case)["steps"]
    ]
    recorded = iter(json.loads((case / "runs.json").read_text()))
    workspace.now -= timedelta(days=60)
    run = source = serial = None
    for (verb, argument), (following, _) in zip(steps, [*steps[1:], (None, None)], strict=True):
        if verb == "plan":
            plan, run = next(recorded), None
            if serial not in (None, plan["serial"]):  # Something other than a run wrote the state.
                workspace.wait(minutes=1)
                workspace.store(b"{}")
            serial = plan["serial"]
            if argument or following in APPLIES:
                workspace.wait(days=2)
                source = uploaded(case / plan["config"])
                run = workspace.plan((case / plan["plan"]).read_bytes(), source)
                yield argument
        elif verb in APPLIES:
            if run is None or argument:  # The plan that it applied was not recorded.
                run = workspace.plan(plan_json(), source, target_addrs=["thing.other"])
            if verb == "apply":
                workspace.apply(run)
            else:
                workspace.move(run, "applying", "errored")
            run = serial = None
        else:
            run = None
            workspace.wait(hours=1)


@pytest.mark.parametrize("case", list(filter(has_a_real_change, CASES)), ids=lambda case: case.name)
def test_no_real_change_is_hidden_or_called_a_phantom(case, poller, prod):
    expected = read(case)["expect"]

    for checkpoint in replay(case, prod):
        verdicts = poller.scan().verdicts
        truths = {want["address"]: want["truth"] for want in expected.get(checkpoint, []) if "action" in want}
        assert truths.keys() <= verdicts.keys()
        real = [address for address, truth in truths.items() if truth != "phantom"]
        assert [address for address in real if verdicts[address] == "phantom"] == []
