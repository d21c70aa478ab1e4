import dataclasses

import pytest
from msgspec.structs import replace

from tfwatch.storage.ledger import Ledger


@pytest.fixture
def plan_as(recorder, monkeypatch):
    """Record a plan, and overrule what the rules say of each change. They have tests of their own."""
    enter = Ledger.enter

    def plan(*changes, supersedes=False, partial=False, **fields):
        def overruled(ledger, run, outcomes):
            changed = {
                key: dataclasses.replace(
                    each, diagnosis=replace(each.diagnosis, **fields), supersedes=supersedes
                )
                for key, each in outcomes.items()
            }
            enter(ledger, run, changed)

        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "enter", overruled)
            recorder.plan(*changes, partial=partial)

    return plan
