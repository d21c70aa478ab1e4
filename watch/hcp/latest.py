"""A workspace's latest plan, for `diff`, `fix` and `doctor`. Nothing is recorded."""

from datetime import UTC, datetime

from tfwatch.config.errors import UserError
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.watch.hcp.service import HcpService
from tfwatch.watch.hcp.steps import HcpRun, Phase, commit_of, steps_of

NOT_READY = "The latest plan on HCP Terraform is not ready yet. Try again in a moment."


class NoPlanError(UserError):
    def __init__(self, workspace: str) -> None:
        super().__init__(
            f"{workspace} has no recent plan of a whole run on HCP Terraform. Start a run there."
        )


def latest_run(service: HcpService) -> HcpRun:
    """Of those that findings are made from."""
    runs = _whole(service.runs(lambda runs: bool(_whole(runs))))
    if not runs:
        raise NoPlanError(service.workspace.name)
    return runs[-1]


def plan_of(service: HcpService, run: HcpRun) -> Plan:
    if (plan := service.plan_of_run(run.id)) is None:
        raise UserError(NOT_READY)
    return plan


def latest_plan(service: HcpService) -> Capture:
    """The last run's, or the health assessment's if that is newer. A warning says which."""
    run, workspace = latest_run(service), service.workspace
    if service.summary().assessment:
        assessment_id, assessment = service.assessment()
        is_newer = assessment.succeeded and assessment.created_at > (run.times.applied_at or run.planned_at)
        if is_newer and (plan := service.plan_of_assessment(assessment_id)):
            note = f"This is no fresh plan, but the health assessment of {_when(assessment.created_at)}."
            return Capture(plan, warnings=(note,))
    note = f"This is no fresh plan, but that of {_when(run.planned_at)}, in {workspace.url}/runs/{run.id}"
    note += " (applied since)." if run.attributes.status == "applied" else " (not applied)."
    return Capture(plan_of(service, run), commit=commit_of(run.version), warnings=(note,))


def _whole(runs: list[HcpRun]) -> list[HcpRun]:
    steps = sorted(steps_of(runs), key=lambda step: step.position)
    planned = (step.run for step in steps if step.position.phase == Phase.PLANNED)
    return [run for run in planned if run and run.plan_status == "finished" and not run.mode]


def _when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
