"""What keeps an attempt from being recorded as it is: its place in time, or a plan that says nothing."""

from datetime import datetime, timedelta

from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Capture
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.errors import OutOfOrderError
from tfwatch.watch.runs.attempt import Attempt, FromPoll, OvertakenError

ERRORED = Failure(
    FailureKind.OTHER,
    "The plan stopped on an error, so it is incomplete",
    "Run the plan again to see the error, and mend it.",
)
STATE_VANISHED = Failure(
    FailureKind.MISSING_STATE,
    "The state is missing: the plan would create everything anew",
    "Check the backend, its key and the Terraform workspace. Do not apply this plan.",
    transient=True,
)


def check_order(attempt: Attempt, workspace: WorkspaceRow, now: datetime) -> None:
    if isinstance(attempt.origin, FromPoll):  # A run may be older than a failure to read it.
        if workspace.cursor != attempt.origin.previous:
            raise OvertakenError
        return
    last = workspace.last_run_at
    # A plan's own timestamp has whole seconds only.
    if last is None or attempt.at >= last.replace(microsecond=0):
        return
    # A last run in the future came from a wrong clock, and must not shut out the present.
    if now - timedelta(days=1) <= attempt.at <= now < last:
        return
    raise OutOfOrderError(
        f"This plan dates from {attempt.at:%Y-%m-%d %H:%M:%S} UTC, before the last run of {workspace.name} "
        f"({last:%Y-%m-%d %H:%M:%S} UTC), so it was not recorded. Record plans oldest first, or pass --at."
    )


def vetted(outcome: Capture | Failure, *, expects_state: bool) -> Capture | Failure:
    """An engine is content with some plans that say nothing about the real state."""
    if isinstance(outcome, Failure):
        return outcome
    plan = outcome.plan
    if plan.errored:
        return ERRORED
    # After a `destroy` the state is empty too, but it still has its serial.
    if expects_state and not plan.has_state and not outcome.serial and plan.changes:
        return STATE_VANISHED
    return outcome
