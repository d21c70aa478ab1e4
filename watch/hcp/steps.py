"""A workspace's runs and its health assessment, as what happened there in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

from tfwatch.engine.git.identity import repository_id
from tfwatch.plans.capture import Commit
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.links import Site
from tfwatch.storage.cursor import ConfigurationVersion, Position
from tfwatch.watch.hcp.documents import (
    ApiObject,
    IngressAttributes,
    PageOfObjects,
    PlanAttributes,
    RunAttributes,
    RunTimes,
    VersionAttributes,
)
from tfwatch.watch.requests import COMMIT

MAX_SUBJECT_LENGTH = 500
FROM_THE_CLI = ("terraform", "terraform+cloud")


class Phase(IntEnum):
    """Stored in cursors."""

    PLANNED = 0
    APPLYING = 1  # From here on the state may have been written, however the run ends.
    APPLIED = 2


@dataclass(frozen=True)
class HcpRun:
    id: str
    attributes: RunAttributes
    plan_status: str | None
    version: ConfigurationVersion | None
    pushed: IngressAttributes = field(repr=False)
    is_proposal: bool  # Of code that may never be merged.

    @classmethod
    def of(cls, run: ApiObject, page: PageOfObjects) -> "HcpRun":
        attributes, plan = run.read(RunAttributes), page.follow(run, "plan")
        version = page.follow(run, "configuration-version")
        ingress = page.follow(version, "ingress-attributes")
        uploaded = version.read(VersionAttributes) if version else VersionAttributes()
        pushed = ingress.read(IngressAttributes) if ingress else IngressAttributes()
        # `terraform apply` plans someone's working copy, and they may yet answer no.
        is_working_copy = attributes.source in FROM_THE_CLI and attributes.status != "planned_and_finished"
        is_speculative = attributes.plan_only or uploaded.speculative or pushed.is_pull_request
        return cls(
            id=run.id,
            attributes=attributes,
            plan_status=plan.read(PlanAttributes).status if plan else None,
            version=_version(version.id, pushed) if version else None,
            pushed=pushed,
            is_proposal=bool(
                is_speculative or is_working_copy or attributes.save_plan or uploaded.provisional
            ),
        )

    @property
    def times(self) -> RunTimes:
        return self.attributes.status_timestamps or RunTimes()

    @property
    def planned_at(self) -> datetime:
        return self.times.planning_at or self.times.planned_at or self.attributes.created_at

    @property
    def is_planning(self) -> bool:
        return self.attributes.status == "planning"

    @property
    def seconds(self) -> float | None:
        began, ended = self.times.planning_at, self.times.planned_at
        return max(0.0, (ended - began).total_seconds()) if began and ended else None

    @property
    def mode(self) -> str | None:
        """What keeps its plan from being a plain comparison of everything. The JSON does not say."""
        run = self.attributes
        modes = {
            "a destroy run": run.is_destroy,
            "a refresh-only run": run.refresh_only,
            "a targeted run": run.target_addrs,
            "a run with -replace": run.replace_addrs,
            "a run with -refresh=false": run.refresh is False,
            "a run that invokes an action": run.invoke_action_addrs,
        }
        return next((name for name, holds in modes.items() if holds), None)


@dataclass(frozen=True)
class Step:
    position: Position
    run: HcpRun | None  # None for a health assessment.


def steps_of(runs: Iterable[HcpRun]) -> Iterator[Step]:
    """A run's steps appear as it gets to them, so one that is unfinished holds nothing up."""
    for run in runs:
        applied_at = run.times.applied_at if run.attributes.status == "applied" else None
        applying_at = run.times.applying_at or applied_at
        times = {
            # A saved plan waits outside the queue, so a proposal takes its place only once it is applied.
            Phase.PLANNED: applying_at if run.is_proposal else run.planned_at,
            Phase.APPLYING: applying_at,
            Phase.APPLIED: applied_at,
        }
        if run.plan_status in ("finished", "errored"):
            created_at = run.attributes.created_at
            yield from (
                Step(Position(at, created_at, run.id, phase), run) for phase, at in times.items() if at
            )


def assessment_step(assessment_id: str, at: datetime) -> Step:
    return Step(Position(at, at, assessment_id, Phase.PLANNED), None)


def commit_of(version: ConfigurationVersion | None) -> Commit | None:
    return Commit(version.commit, version.subject) if version and version.commit else None


def _version(version_id: str, pushed: IngressAttributes) -> ConfigurationVersion:
    if not COMMIT.fullmatch(pushed.commit_sha or ""):
        return ConfigurationVersion(version_id)
    first_line = (pushed.commit_message or "").strip().partition("\n")[0][:MAX_SUBJECT_LENGTH]
    url = pushed.clone_url if pushed.clone_url and pushed.clone_url.isprintable() else None
    site = Site.of(url) if url else None
    return ConfigurationVersion(
        version_id,
        commit=str(pushed.commit_sha).lower(),
        subject=without_credentials("".join(filter(str.isprintable, first_line))),
        repository=repository_id(url) if url else None,
        site=site.url if site else None,
    )
