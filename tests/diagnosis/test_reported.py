"""What a known issue does to a verdict and to the advice."""

from tests.diagnosis.support import Watcher, answer
from tests.plans.support import entry
from tfwatch.diagnosis.advice import advice

LAMBDA = {
    "root_module": {"module_calls": {"api": {"source": "terraform-aws-modules/lambda/aws", "module": {}}}}
}


def package(filename, id="1"):
    before = {"id": id, "triggers": {"filename": "a.zip", "timestamp": "17"}}
    after = {"triggers": {"filename": filename, "timestamp": "18"}}
    return entry("module.api.null_resource.archive", "replace", before, after, forces=["triggers"])


def test_an_issue_that_rules_out_a_real_change_is_a_sign_and_names_its_cure():
    found = Watcher("").see(package("a.zip"), configuration=LAMBDA)
    assert (answer(found), found.module_source) == (
        "suspected volatile_value",
        "terraform-aws-modules/lambda/aws",
    )
    assert "trigger_on_package_timestamp = false" in advice(found)[0]
    assert found.known_issue.url in advice(found)[0]
    assert Watcher("").see(package("b.zip"), configuration=LAMBDA).verdict == "pending"


def test_it_is_not_half_a_proof():
    watcher = Watcher("")
    watcher.see(package("a.zip"), configuration=LAMBDA)
    assert watcher.apply().see(package("a.zip", id="2"), configuration=LAMBDA).verdict == "suspected"


def test_any_other_issue_only_adds_advice_and_not_to_an_edit_that_was_seen():
    def scaled(**more):
        return entry(
            "aws_autoscaling_group.web", "update", {"desired_capacity": 6}, {"desired_capacity": 2}, **more
        )

    drifted = Watcher().see(scaled(stored={"desired_capacity": 2}))
    assert drifted.verdict == "drift"
    assert advice(drifted)[1].startswith("If it comes back, it may be a known issue")
    assert Watcher().clean().edit().see(scaled()).known_issue is None
