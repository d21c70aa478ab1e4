import pytest
from msgspec.structs import replace

from tfwatch.diagnosis.model import Blame, Cause, Diagnosis, Hazard, Verdict
from tfwatch.watch.fix.obstacles import obstacle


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
