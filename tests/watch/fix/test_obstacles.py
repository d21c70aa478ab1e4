import pytest
from msgspec.structs import replace

from tfwatch.diagnosis.known_issues.catalog import all_issues
from tfwatch.diagnosis.model import Blame, Cause, Diagnosis, Hazard, Verdict
from tfwatch.watch.fix.obstacles import may_be_cured, obstacle


def judged(verdict, cause, **others):
    blames = (Blame(("size",), "changed", verdict, cause),)
    return replace(
        Diagnosis(action="replace", verdict=verdict, cause=cause, summary="", blames=blames), **others
    )


@pytest.mark.parametrize(
    ("diagnosis", "reason"),
    [
        (judged(Verdict.PENDING, Cause.DECAYING_VALUE), "real change pending"),
        (judged(Verdict.DRIFT, Cause.EXTERNAL_CHANGE), "outside Terraform"),
        (judged(Verdict.SUSPECTED, Cause.CONFIG_CHANGE), "no sign of a phantom"),
        (judged(Verdict.PHANTOM, Cause.TAINTED, blames=()), "tainted"),
        (judged(Verdict.PHANTOM, Cause.CONTESTED, action="create", blames=()), "object that exists"),
        (judged(Verdict.PHANTOM, Cause.NOT_PERSISTED, blames=()), "nothing to ignore"),
        (
            judged(Verdict.PHANTOM, Cause.VOLATILE_VALUE, hazards=(Hazard.IGNORE_CHANGES_INEFFECTIVE,)),
            "in spite",
        ),
        (judged(None, None, action=None), "no planned change"),
    ],
)
def test_a_refusal_gives_its_reason(diagnosis, reason):
    assert reason in obstacle(diagnosis)


@pytest.mark.parametrize("verdict", [Verdict.PHANTOM, Verdict.SUSPECTED])
def test_a_sign_or_a_proof_earns_a_trial(verdict):
    assert obstacle(judged(verdict, Cause.EQUIVALENT_VALUE)) is None


def test_a_value_that_has_drifted_is_not_ignored_on_suspicion():
    blame = Blame(("ingress",), "changed", Verdict.SUSPECTED, Cause.CONTESTED, drifted=True)
    assert "real drift" in obstacle(judged(Verdict.SUSPECTED, Cause.CONTESTED, blames=(blame,), drifted=True))


def test_a_downloaded_module_is_planned_only_for_a_cure():
    volatile = judged(Verdict.PHANTOM, Cause.VOLATILE_VALUE, module_source="acme/service/aws")
    assert "downloaded module" in obstacle(volatile)
    assert not may_be_cured(volatile)
    assert may_be_cured(judged(Verdict.PHANTOM, Cause.EQUIVALENT_VALUE, module_source="acme/service/aws"))
    assert not may_be_cured(judged(Verdict.PENDING, Cause.EQUIVALENT_VALUE))


def test_only_a_value_that_means_the_same_is_copied_for_a_known_issue():
    copied = [issue for issue in all_issues() if issue.patch and issue.patch.copy]
    assert {(issue.cause, issue.is_sign) for issue in copied} == {(Cause.EQUIVALENT_VALUE, True)}
