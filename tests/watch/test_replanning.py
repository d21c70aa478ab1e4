"""How often and when a run plans again, by a clock of its own."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.plans import BROKEN, change, plan_json
from tfwatch.diagnosis.evidence import Questions
from tfwatch.diagnosis.model import Key
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.replanning import Replanner

START = datetime(2026, 3, 2, tzinfo=UTC)
CLOCK, STEADY = Key('module.m["a"].thing.clock'), Key("thing.steady[0]")


def capture(size, **extra):
    changes = change(CLOCK.address, after={"size": size}), change(STEADY.address, **extra)
    return Capture(read_plan(plan_json(*changes), "plan"))


@dataclass
class Engine:
    """Its clock moves only while it plans, or while somebody waits."""

    seconds: list  # That each plan takes, from the run's own on.
    outcome: object = field(default_factory=lambda: capture)
    stopping: bool = False
    elapsed: float = 0
    targets: list = field(default_factory=list)

    def now(self):
        return START + timedelta(seconds=self.elapsed)

    def wait(self, seconds):
        self.elapsed += seconds
        return self.stopping

    def plan(self, targets):
        self.targets.append(targets)
        self.elapsed += self.seconds.pop(0)
        return self.outcome(self.elapsed)

    def replanner(self, own=None):
        self.elapsed = self.seconds.pop(0)
        return Replanner(own or capture(0), START, self.now(), self.plan, self.now, self)


@pytest.mark.parametrize(
    ("seconds", "times"),
    [
        ([1, 1, 1], [3, 6]),
        ([25, 1, 1], [27, 30]),
        ([60, 5, 5, 5], [62, 69, 76]),
        ([60, 20, 20], [62, 84]),  # A third would come too late to prove anything.
        ([1, 1, 90], [3, 96]),
    ],
)
def test_it_makes_the_fewest_plans_that_can_be_three_in_thirty_seconds(seconds, times):
    replans = Engine(seconds).replanner()([CLOCK])
    assert [(each.at - START).total_seconds() for each in replans] == times


def test_it_narrows_to_what_still_moves_and_names_no_instance():
    engine = Engine([1, 1, 1])
    engine.replanner()([CLOCK, STEADY])
    assert engine.targets == [["module.m", "thing.steady"], ["module.m"]]


def test_a_plan_with_a_move_is_not_narrowed():
    engine = Engine([1, 1])
    engine.replanner(capture(0, previous_address="thing.old"))([STEADY])
    assert engine.targets == [[]]


def test_a_run_that_asks_twice_gets_no_more_plans():
    engine = Engine([1, 1, 1])
    replanner = engine.replanner()
    assert replanner([CLOCK]) == replanner([CLOCK])
    assert replanner([CLOCK, STEADY]) is None
    assert len(engine.targets) == 2


@pytest.mark.parametrize(
    "news", [{"serial": 2}, {"commit": Commit("abc", "New")}, {"snapshot": Snapshot({"main.tf": "#"}, {})}]
)
def test_an_apply_or_an_edit_in_between_leaves_the_question_open(news):
    assert Engine([1, 1], lambda size: replace(capture(size), **news)).replanner()([CLOCK]) is None


@pytest.mark.parametrize(
    ("failure", "answer"), [(BROKEN, []), (Failure(FailureKind.OTHER, "Throttled", "", transient=True), None)]
)
def test_only_a_transient_failure_is_tried_again_by_the_next_run(failure, answer):
    def fail(_):
        raise RunFailed(failure)

    assert Engine([1, 1], fail).replanner()([CLOCK]) == answer


def test_a_shutdown_ends_the_wait_and_leaves_the_run_to_be_recorded():
    engine = Engine([1], stopping=True)
    assert EvidenceSources(replans=engine.replanner()).answer(Questions(replan=[CLOCK])) is None
    assert not engine.targets
