import pytest
from msgspec.structs import replace

from tfwatch.storage.ledger import Ledger


@pytest.fixture
def plan_as(recorder, monkeypatch):
    """Record a plan, and overrule what the rules say of each change. They have tests of their own."""
    enter = Ledger.enter

    def plan(*changes, supersedes=False, partial=False, **fields):
        def overrule(outcome):
            return replace(outcome, diagnosis=replace(outcome.diagnosis, **fields), supersedes=supersedes)

        def enter_overruled(ledger, run, outcomes):
            enter(ledger, run, {key: overrule(outcome) for key, outcome in outcomes.items()})

        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "enter", enter_overruled)
            recorder.plan(*changes, partial=partial)

    return plan
