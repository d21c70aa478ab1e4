"""One poll of a workspace on HCP Terraform: what has happened since the cursor is recorded, in order."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from msgspec import structs

from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.storage.cursor import ConfigurationVersion, PollCursor
from tfwatch.watch.hcp.api import UnusableError, WithheldError
from tfwatch.watch.hcp.service import HcpService, connected
from tfwatch.watch.hcp.source import BadSourceError, checkout_of, read_source, unpacked
from tfwatch.watch.hcp.steps import HcpRun, Phase, Step, assessment_step, commit_of, steps_of
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.runs.attempt import Attempt, OvertakenError
from tfwatch.watch.runs.lock import Lock
from tfwatch.watch.runs.poll_log import Polled, PollLog
from tfwatch.watch.watcher import Watcher

PLANS_AT_FIRST_CONTACT = 10
# A run's times are cut to whole seconds, so its own state can seem to be newer than its end.
ROUNDING = timedelta(seconds=1)

PLAN_ERRORED = Failure(
    FailureKind.OTHER,
    "The run's plan stopped on an error",
    "`tfwatch runs` has a link to the run, which shows it.",
)
ASSESSMENT_FAILED = Failure(
    FailureKind.OTHER, "The health assessment failed", "Open the workspace's Health page.", transient=True
)
UNKNOWN_SOURCE = "a health assessment after a run that was not applied, whose source cannot be told"
STATE_WRITTEN = "The state was written again between the last apply and this plan"
STATE_UNKNOWN = "The state's versions since the last apply could not be read"


class _NotReadyError(Exception):
    """The plan has ended, and its JSON is still being made."""


def poll(watcher: Watcher, workspace: PolledWorkspace, lock: Lock, job_stamp: str | None = None) -> Polled:
    """A failure to read is recorded as a failed run, and loses nothing. Raises `Stopped`."""
    log = PollLog(watcher, workspace, lock)
    with suppress(OvertakenError):
        try:
            with connected(workspace, watcher.settings, lock.stop) as service:
                _Poll(watcher, service, log).catch_up()
        except RunFailed as error:
            log.fail(error.failure)
        except OSError as error:
            advice = "Check the free space and permissions of tfwatch's home."
            log.fail(
                Failure(FailureKind.OTHER, f"Cannot use a file: {error.strerror}", advice, transient=True)
            )
    return log.finish(job_stamp)


class _Poll:
    def __init__(self, watcher: Watcher, service: HcpService, log: PollLog) -> None:
        self._watcher, self._service, self._log = watcher, service, log
        self._workspace = workspace = service.workspace
        self._cursor = log.cursor or PollCursor(workspace.hcp_id)
        # It may have a history already, from plans that tfwatch made or was sent.
        self._known_until = log.last_success_at
        if self._cursor.workspace != workspace.hcp_id:  # It has taken the name of another.
            self._cursor, self._known_until = PollCursor(workspace.hcp_id, serial=self._cursor.serial), None
        # Before the runs, so that they show at least as much as it does.
        self._summary = service.summary()
        self._assessment_succeeded = False
        self._state_writes: list[datetime] | None = None
        self._sources: dict[str, tuple[Snapshot | None, tuple[str, ...]]] = {}

    def catch_up(self) -> None:
        withheld, steps = None, self._new_steps()
        plans = [step for step in steps if step.position.phase == Phase.PLANNED]
        for step in steps:
            try:
                self._take(step)
                withheld = None if step.position.phase == Phase.PLANNED else withheld
            except _NotReadyError:
                if step is plans[-1]:
                    return
                self._pass_over(step)  # It has had the time of a whole later plan.
            except WithheldError as error:
                # An old plan may have been deleted. Unless a later one can be read, a permission is lacking.
                withheld = error
                self._pass_over(step)
        if withheld:
            raise withheld
        summary = self._summary
        self._log.save(
            structs.replace(
                self._cursor, caught_up=True, activity=summary.activity, assessment=summary.assessment
            )
        )

    def _new_steps(self) -> list[Step]:
        cursor, summary, steps = self._cursor, self._summary, []
        if summary.assessment not in (None, cursor.assessment):
            assessment_id, assessment = self._service.assessment()
            self._assessment_succeeded = bool(assessment.succeeded)
            steps.append(assessment_step(assessment_id, assessment.created_at))
        if steps or summary.activity is None or summary.activity != cursor.activity:
            runs = self._service.runs(self._reach_far_enough)
            if steps and any(run.is_planning for run in runs):
                # The assessment waits, or the cursor would pass a plan that began before it.
                steps, self._summary = [], replace(summary, assessment=cursor.assessment)
            steps += steps_of(runs)
        steps.sort(key=lambda step: step.position)
        if cursor.position:
            return [step for step in steps if step.position > cursor.position]
        since = self._known_until
        plans = [step.position for step in steps if step.position.phase == Phase.PLANNED]
        recent = [each for each in plans if since is None or each.at > since][-PLANS_AT_FIRST_CONTACT:]
        return [step for step in steps if recent and step.position >= recent[0]]

    def _reach_far_enough(self, runs: list[HcpRun]) -> bool:
        if position := self._cursor.position:
            return any(run.attributes.created_at <= position.created_at for run in runs)
        return sum(step.position.phase == Phase.PLANNED for step in steps_of(runs)) >= PLANS_AT_FIRST_CONTACT

    def _take(self, step: Step) -> None:
        run = step.run
        if run is None:
            self._take_assessment(step)
        elif step.position.phase == Phase.PLANNED:
            self._take_plan(step, run)
        elif step.position.phase == Phase.APPLYING:
            # Whatever this writes, the next plan no longer shows what an earlier apply left.
            self._move(step, applied_at=None)
        elif self._cursor.run == run.id:
            commit = run.version.commit if run.version else None
            self._move(
                step, run=None, applied_at=step.position.at, applied_commit=commit, applied=run.version
            )
            self._log.resolve_applied(self._cursor)
        else:
            self._move(step, applied=run.version)

    def _take_plan(self, step: Step, run: HcpRun) -> None:
        outcome: Plan | Failure = PLAN_ERRORED
        try:
            if run.plan_status == "finished":
                outcome = _ready(self._service.plan_of_run(run.id))
        except UnusableError as error:
            outcome = error.failure
        attempt = self._attempt(step, run.planned_at, outcome, run.version, run.mode)
        whole = outcome if isinstance(outcome, Plan) and outcome.complete and not run.mode else None
        self._move(
            step,
            run=run.id if whole else None,
            planned=run.version,
            applied=run.version if whole and not whole.has_changes else self._cursor.applied,
        )
        self._record(replace(attempt, seconds=run.seconds), f"{self._workspace.url}/runs/{run.id}")

    def _take_assessment(self, step: Step) -> None:
        """The API does not name its source, which is plain only if the last run's is what was applied."""
        outcome: Plan | Failure = ASSESSMENT_FAILED
        try:
            if self._assessment_succeeded:
                outcome = _ready(self._service.plan_of_assessment(step.position.id))
        except UnusableError as error:
            outcome = error.failure
        planned, applied = self._cursor.planned, self._cursor.applied
        is_known = planned is None or (
            applied and (planned.commit or planned.id) == (applied.commit or applied.id)
        )
        attempt = self._attempt(
            step,
            step.position.at,
            outcome,
            planned if is_known else None,
            None if is_known else UNKNOWN_SOURCE,
        )
        self._move(step, run=None if is_known else self._cursor.run)
        self._record(attempt, f"{self._workspace.url}/health/drift")

    def _attempt(
        self,
        step: Step,
        at: datetime,
        outcome: Plan | Failure,
        version: ConfigurationVersion | None,
        mode: str | None,
    ) -> Attempt:
        """A plan in any `mode` is listed among the runs, and not diagnosed."""
        commit = commit_of(version)
        result: Capture | Failure
        if isinstance(outcome, Failure):
            result = outcome
        elif mode:
            result = Capture(
                outcome, commit=commit, warnings=(f"This was {mode}, so no finding follows it.",)
            )
        else:
            snapshot, warnings = self._source(version) if version else (None, ())
            checkout = checkout_of(version, self._summary.working_directory) if version else None
            result = Capture(outcome, snapshot, commit=commit, warnings=warnings, checkout=checkout)
        return Attempt(
            workspace=self._workspace.name,
            at=at,
            outcome=result,
            commit=commit,
            values=self._workspace.values,
            digest=step.position.id,
            diagnosed=not mode,
        )

    def _record(self, attempt: Attempt, url: str) -> None:
        """The first whole plan after an apply is told of it, and no other is."""
        cursor, capture = self._cursor, attempt.outcome
        if isinstance(capture, Capture):
            is_whole = attempt.diagnosed and capture.plan.complete and not capture.plan.errored
            if is_whole and cursor.applied_at and cursor.applied_at <= attempt.at:
                if doubt := self._doubt_about_the_state(cursor.applied_at, attempt.at):
                    warning = f"{doubt}, so that apply proves nothing."
                    capture = replace(capture, warnings=(*capture.warnings, warning))
                else:
                    attempt = replace(
                        attempt,
                        after_apply=True,
                        applied_commit=cursor.applied_commit,
                        last_plan_applied_at=cursor.applied_at,
                    )
                    cursor = structs.replace(cursor, serial=cursor.serial + 1)
            if is_whole:
                cursor = structs.replace(cursor, applied_at=None)
            attempt = replace(attempt, outcome=replace(capture, serial=cursor.serial))
        self._log.record(attempt, cursor, url)
        self._cursor = cursor

    def _doubt_about_the_state(self, applied_at: datetime, planned_at: datetime) -> str | None:
        """A rollback, a `taint`, a `state rm` or a run that was missed can bring back what was settled."""
        if self._state_writes is None:  # The poll's later applies need no more than its first.
            self._state_writes = self._service.state_writes(self._summary.name, since=applied_at)
        if self._state_writes is None:
            return STATE_UNKNOWN
        is_written = any(applied_at + ROUNDING < at < planned_at + ROUNDING for at in self._state_writes)
        return STATE_WRITTEN if is_written else None

    def _pass_over(self, step: Step) -> None:
        """Without its plan, an apply says nothing of the findings."""
        self._move(step, run=None, applied_at=None)

    def _move(self, step: Step, **changes: object) -> None:
        """In memory only, until the next thing is written."""
        self._cursor = structs.replace(self._cursor, position=step.position, **changes)

    def _source(self, version: ConfigurationVersion) -> tuple[Snapshot | None, tuple[str, ...]]:
        if version.id not in self._sources:
            self._sources = {version.id: self._download(version)}
        return self._sources[version.id]

    def _download(self, version: ConfigurationVersion) -> tuple[Snapshot | None, tuple[str, ...]]:
        service, owner = self._service, f"{self._workspace.entry.hostname}/{self._workspace.hcp_id}"
        try:
            with unpacked(service.archive(version.id), self._watcher.home, service.max_bytes) as top:
                return read_source(top, self._summary.working_directory, version, owner), ()
        except WithheldError:
            reason = "it has been archived, or is hidden from the token"
        except UnusableError:
            reason = "it is larger than `max_upload`"
        except BadSourceError as error:
            reason = str(error)
        return None, (
            f"The run's source could not be read: {reason}. Verdicts are weaker, and name no line.",
        )


def _ready(plan: Plan | None) -> Plan:
    if plan is None:
        raise _NotReadyError
    return plan
