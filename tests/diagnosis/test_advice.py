import pytest

from tfwatch.diagnosis.advice import advice
from tfwatch.diagnosis.model import Cause, Diagnosis, Verdict


@pytest.mark.parametrize("cause", [Cause.NOT_PERSISTED, Cause.DECAYING_VALUE, Cause.CONTESTED])
@pytest.mark.parametrize("action", ["update", "create"])
def test_ignore_changes_is_suggested_only_for_an_object_that_exists(cause, action):
    (fix,) = advice(Diagnosis(action=action, verdict=Verdict.PHANTOM, cause=cause, summary=""))
    assert ("ignore_changes" in fix) is (action == "update")
