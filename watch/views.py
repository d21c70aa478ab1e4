"""The view models. `--json` prints them, the API serves them, and the terminal and the pages render them.

They are public: keys may be added, and none may be removed or change its meaning. An added key has a
default, so that an older daemon's answer can be read. A fixed set of values gains none, since an older
client would refuse the whole answer.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tfwatch.diagnosis.model import Cause, Hazard, Verdict
from tfwatch.findings.report.model import PeriodReport
from tfwatch.findings.severity import Severity, severity

Result = Literal["clean", "changes", "failed"]


@lru_cache(maxsize=1024)  # Most findings of a workspace share their times.
def _whole_seconds(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(microsecond=0)


Time = Annotated[datetime, AfterValidator(_whole_seconds)]


class View(BaseModel):
    model_config = ConfigDict(
        frozen=True, validate_by_name=True, serialize_by_alias=True, from_attributes=True, defer_build=True
    )


class Answer(View):
    version: Literal[1] = Field(default=1, alias="schema")


class Location(View):
    file: str  # Relative to the root module.
    line: int
    path: str = Field(default_factory=lambda given: given.get("file"))  # From the top of the repository.
    url: str | None = None


class QuotedLine(Location):
    code: str
    note: str


class CommitView(View):
    id: str
    subject: str
    author: str
    at: Time
    url: str | None = None  # Its page, where the host is known.


class KnownIssueView(View):
    url: str
    cure: str


class WorkspaceView(View):
    name: str
    result: Result | None
    last_run: Time | None
    error: str | None
    error_kind: str | None
    advice: str | None
    failing_since: Time | None
    next_run: Time | None
    labels: dict[str, str]
    warnings: list[str]
    group: str | None = None  # Of its failure.
    origin: str | None = None  # named, discovered, directory (`scan DIR`) or pushed (`ingest`).
    retired: bool = False
    skipped: bool = False  # Terragrunt's `exclude` skipped its last run. Then it has no result.

    @property
    def state(self) -> str:
        return "skipped" if self.skipped else self.result or "waiting"


class BlamedValue(View):
    path: list[str | int]
    difference: str
    verdict: Verdict
    cause: Cause | None
    drifted: bool = False


class Diagnosed(View):
    """What one plan can say of a resource, with or without a history."""

    address: str
    deposed: str | None
    action: str | None
    verdict: Verdict | None
    cause: Cause | None
    summary: str
    attributes: list[str]
    root: str | None
    hazards: list[Hazard]
    location: Location | None
    evidence: list[str]
    drifted: bool = False  # A blamed value was changed outside Terraform, whatever the verdict.
    real_changes: list[BlamedValue] = []  # The values that one apply will settle, whatever the verdict.
    commit: CommitView | None = None  # That last changed what the source asks of the blamed value.
    began_with_commit: bool = False

    @property
    def began_with(self) -> CommitView | None:
        return self.commit if self.began_with_commit else None


class FindingView(Diagnosed):
    id: int
    workspace: str
    streak: int
    recurring: bool
    first_seen: Time
    last_seen: Time
    resolved_at: Time | None
    silenced: bool
    onset: list[str]
    supersedes: int | None = None
    superseded_by: int | None = None
    group: str | None = None  # A cascade has its root's. None until its first run after an upgrade.
    origin: str = ""  # Where an edit would end it, with a downloaded module's source and version.
    module: str | None = None  # That source and version alone.

    @property
    def since(self) -> datetime:
        """What its age counts from. A commit may carry any date, but came before the plan that showed it."""
        return min(self.began_with.at, self.first_seen) if self.began_with else self.first_seen

    @property
    def order(self) -> Severity:
        return severity(self, self.workspace, self.address)


class GroupView(View):
    """The open findings, in any workspaces, that one edit would end."""

    id: str
    origin: str
    modules: list[str]  # Each source and version that it is in.
    workspaces: list[str]
    findings: list[int]  # Worst first, with their cascades.

    @classmethod
    def all_of(cls, findings: Iterable[FindingView]) -> list[Self]:
        """In the order of their first findings."""
        members: dict[str, list[FindingView]] = {}
        for finding in findings:
            if finding.group:
                members.setdefault(finding.group, []).append(finding)
        return [cls._of(group, found) for group, found in members.items()]

    @classmethod
    def _of(cls, group: str, findings: list[FindingView]) -> Self:
        roots = [finding for finding in findings if not finding.root] or findings
        return cls(
            id=group,
            origin=roots[0].origin,
            modules=sorted({root.module for root in roots if root.module}),
            workspaces=sorted({root.workspace for root in roots}),
            findings=[finding.id for finding in findings],
        )


class Status(Answer):
    workspaces: list[WorkspaceView]
    findings: list[FindingView]
    groups: list[GroupView] = []

    @classmethod
    def of(cls, workspaces: Iterable[WorkspaceView], findings: Iterable[FindingView]) -> "Status":
        worst_first = sorted(findings, key=lambda finding: finding.order)
        return Status(workspaces=list(workspaces), findings=worst_first, groups=GroupView.all_of(worst_first))


class SpanView(View):
    workspace: str
    address: str
    deposed: str | None
    start: Time = Field(alias="from")
    to: Time
    runs: int
    action: str
    attributes: list[str]
    current: bool  # It holds the workspace's latest run.
    commit: str | None  # Of its first run, as is the subject.
    subject: str | None
    note: str


class History(Answer):
    spans: list[SpanView]


class Episode(View):
    """One finding, as it is now or as it last was."""

    finding: FindingView
    headline: str
    plans: int  # That have reported the finding, whatever the action.
    applies_survived: int
    values: list[BlamedValue]
    trail: list[QuotedLine]
    commit: str | None  # Of the first run that reported it, as is the subject.
    subject: str | None
    cascade: list[FindingView]
    advice: list[str]
    root: FindingView | None = None  # Like the cascade, that of the finding's own time.
    known_issue: KnownIssueView | None = None
    run_url: str | None = None  # The page on HCP Terraform of the last run that reported it.


class Explanation(Episode, Answer):
    superseded: Episode | None = None  # The finding that it took over from.
    group: GroupView | None = None  # While it is open.
    proven_in: list[str] = []  # Where its group is a proven phantom, if it is none here. A sign, not proof.


class RunView(View):
    id: int
    workspace: str
    at: Time
    seconds: float | None
    result: Result
    partial: bool
    after_apply: bool
    counts: dict[str, int]
    commit: str | None
    subject: str | None
    engine_version: str | None
    providers: dict[str, str]
    error: str | None
    error_kind: str | None
    advice: str | None
    warnings: list[str]
    url: str | None = None  # Its page on HCP Terraform.
    skipped: bool = False  # By Terragrunt's `exclude`. It made no plan, so its result is "failed".

    @property
    def state(self) -> str:
        return "skipped" if self.skipped else self.result


class Runs(Answer):
    runs: list[RunView]
    next: int | None  # Pass it as `before` to get the following page.


class Ingested(Status):
    run: RunView
    repeated: bool  # This very plan was on record already, and nothing has changed.


class ChangeView(View):
    finding: int
    address: str
    deposed: str | None
    action: str
    attributes: list[str]


class RunDetail(Answer):
    run: RunView
    changes: list[ChangeView]


class SilenceView(View):
    id: int
    workspace: str
    address: str
    action: str | None
    attributes: list[str]
    reason: str
    author: str
    created: Time
    expires: Time
    group: str | None = None  # With it, `address` is "*". `workspace` may be a glob, with it or without.


class Silences(Answer):
    silences: list[SilenceView]
    warnings: list[str] = []


class Reported(Answer):
    report: PeriodReport


class Workspaces(Answer):
    workspaces: list[WorkspaceView]


class Findings(Answer):
    findings: list[FindingView]
    groups: list[GroupView] = []


class Reset(Answer):
    reset: list[FindingView]  # Those whose proof was forgotten, and their cascade, as they now are.
    unchanged: list[FindingView]  # They matched, and nothing about them rests on an apply.


class Retired(Answer):
    retired: str
    resources: int | None = None  # That its state still holds, where that is known.


class Renamed(Answer):
    renamed: str
    to: str
    runs: int
    silences: int
    notes: list[str]


class Queued(Answer):
    """A scan that the daemon has accepted."""

    workspaces: list[str]
    since: datetime  # Not rounded: a run that began a moment earlier does not answer the request.
    timeout_seconds: int  # The longest among the workspaces.
    warnings: list[str]
    problems: list[str]
    error_tasks: dict[str, str] = Field(default={}, description="For an admin: the task with each error.")


class Finished(Answer):
    """The runs that have answered a scan so far, one for each workspace."""

    runs: list[RunView]
    idle: list[str] = []  # Workspaces on HCP Terraform that have no plan yet. Their runs have id 0.


class Refusal(View):
    error: str


class TaskState(Answer):
    id: str
    state: Literal["waiting", "running", "done", "removed"]
    result: str | None = Field(default=None, description="Encrypted to the caller's key, in base64.")
