"""Two weeks of a small estate, and ways to report on a recorder's history."""

from datetime import UTC, datetime, timedelta

from tests.support.plans import FOLLOWER, SOURCE, STAMP, change, plan_json
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.watch.queries.report import report
from tfwatch.watch.requests import SilenceRequest
from tfwatch.watch.runs.attempt import Attempt, FromIngest
from tfwatch.watch.runs.record import record

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
MONDAY = datetime(2026, 3, 23, 8, tzinfo=UTC)
EXPIRED = Failure(FailureKind.CREDENTIALS, "The security token has expired", "Renew it.")
RESIZE, DROP = change("thing.cache", "update"), change("thing.database", "delete")


def read(recorder, period=WEEK, **labels):
    return report(recorder.watcher, recorder.now - period, labels).report


def plan(recorder, days_ago, workspace, *changes, source=SOURCE, **labels):
    """Every workspace has the same root module, so like findings are a group."""
    snapshot = Snapshot({"main.tf": source}, {"": "."}, root="service")
    capture = Capture(read_plan(plan_json(*changes), "plan"), snapshot, serial=1)
    _record(recorder, days_ago, workspace=workspace, outcome=capture, origin=FromIngest(labels))


def fail(recorder, days_ago, workspace, failure=EXPIRED):
    _record(recorder, days_ago, workspace=workspace, outcome=failure)


def _record(recorder, days_ago, **attempt):
    """Days count back from MONDAY, where it leaves the clock."""
    recorder.now = MONDAY
    record(recorder.watcher, Attempt(at=MONDAY - days_ago * DAY, **attempt))


def silence(recorder, address, workspace, days, reason="known"):
    request = {"seconds": days * 86_400, "reason": reason, "author": "infra-bot"}
    recorder.service.add_silence(SilenceRequest(resource=address, workspace=workspace, **request))


def two_weeks(recorder):
    """The history behind the sample in docs/report.md."""
    for workspace, team in (("billing", "payments"), ("checkout", "payments"), ("network", "platform")):
        plan(recorder, 20, workspace, team=team)
    plan(recorder, 20, "search", team="platform")
    plan(recorder, 12, "network", RESIZE)
    plan(recorder, 10, "checkout", STAMP, FOLLOWER)
    plan(recorder, 9, "search", change("thing.index"))
    plan(recorder, 5, "search")
    plan(recorder, 4, "billing", STAMP, FOLLOWER)
    plan(recorder, 3, "network", RESIZE)
    plan(recorder, 2, "billing", STAMP, FOLLOWER, DROP)
    fail(recorder, 1, "search")
    silence(recorder, "thing.stamp", "checkout", days=3, reason="fix in review")
