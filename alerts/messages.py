"""What a message says, for any receiver. As JSON it is the webhook's public format: keys may only be added.

It holds no value from a plan. A diagnosis's summary, evidence and source lines may, so it rewords them.
"""

import shlex
import uuid
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from urllib.parse import quote

from msgspec import Struct, field

from tfwatch.diagnosis.model import Cause, Diagnosis, Hazard, SourceLocation, Verdict
from tfwatch.findings.cascades import Family
from tfwatch.findings.failures import failure_group
from tfwatch.findings.real_changes import RealChange, in_family
from tfwatch.findings.report.model import PeriodReport
from tfwatch.plans.history import Edit
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow

CAUSES = {
    Cause.VOLATILE_VALUE: "the configuration gives it a new value on every run",
    Cause.EQUIVALENT_VALUE: "the API returns the same value in another form",
    Cause.NOT_PERSISTED: "the API does not keep the value",
    Cause.DECAYING_VALUE: "the value runs down or expires by itself",
    Cause.CONTESTED: "something else keeps changing it back",
    Cause.DEFERRED_READ: "it uses a data source that is read only during apply",
    Cause.CASCADE: "it follows from another change",
    Cause.TAINTED: "the resource is tainted",
    Cause.CONFIG_CHANGE: "the configuration has changed",
    Cause.EXTERNAL_CHANGE: "it was changed outside Terraform",
    None: "the cause is not known",
}
HAZARDS = {
    Hazard.IGNORE_CHANGES_INEFFECTIVE: "ignore_changes does not prevent this",
    Hazard.COVERT_REPLACEMENT: "an update of it replaces the object",
    Hazard.MISSING_CASCADE: "it will not follow a replacement that it depends on",
    Hazard.SENSITIVE_TRIGGER: "the plan hides the value that forces the replacement",
}


class Event(StrEnum):
    """In the order in which one run's messages are sent."""

    RECOVERED = "recovered"
    RESOLVED = "resolved"
    DELETE = "delete"
    NEW = "new"
    PHANTOM = "phantom"
    HAZARD = "hazard"
    DRIFT = "drift"
    PENDING = "pending"
    UNSILENCED = "unsilenced"
    FAILING = "failing"
    RETIRED = "retired"
    NOT_RECORDING = "not_recording"
    RECORDING = "recording"
    TEST = "test"
    DIGEST = "digest"
    SUMMARY = "summary"  # Only people get it.


ENDINGS = (Event.RESOLVED, Event.RETIRED)  # Their findings are no longer open.


class Item(Struct, frozen=True, kw_only=True):
    """A finding, with the addresses of its cascade."""

    id: int
    address: str
    deposed: str | None
    action: str | None
    verdict: Verdict | None
    cause: Cause | None
    attributes: tuple[str, ...]
    hazards: tuple[Hazard, ...]
    why: str
    location: SourceLocation | None
    first_seen: datetime
    cascade: tuple[str, ...]
    command: str
    url: str | None
    drifted: bool = False
    real_changes: tuple[RealChange, ...] = ()  # In it or in its cascade, that its verdict does not tell of.
    supersedes: int | None = None
    superseded_by: int | None = None
    reset: bool = False  # It is resolved only as a phantom, because its proof was reset.
    commit: Edit | None = None
    began_with_commit: bool = False
    group: str | None = None  # None in what an earlier release stored.
    module_source: str | None = None
    module_version: str | None = None
    came_back: bool = False  # It has drifted before, and was put right.

    @property
    def is_delete(self) -> bool:
        return self.action == "delete"

    @property
    def likeness(self) -> str:
        """The same for code that was copied from one workspace to the next, which is in many groups."""
        return f"{self.address} {self.action} {','.join(self.attributes)} {self.cause}"

    @property
    def line_url(self) -> str | None:
        return self.location.url if self.location else None

    @property
    def commit_url(self) -> str | None:
        return self.commit.url if self.commit else None


class Outage(Struct, frozen=True, kw_only=True):
    """Runs in a row that failed."""

    kind: str
    error: str
    advice: str
    since: datetime
    command: str
    group: str | None = None


class Message(Struct, frozen=True, kw_only=True):
    schema: int = 1
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    event: Event
    at: datetime
    workspace: str | None = None
    labels: dict[str, str] = {}
    url: str | None = None
    findings: tuple[Item, ...] = ()
    failure: Outage | None = None
    resources: int | None = None  # In the state of a workspace that is retired.
    report: PeriodReport | None = None  # Of a digest.

    @property
    def deletes(self) -> list[Item]:
        return [] if self.event in ENDINGS else [item for item in self.findings if item.is_delete]


class Summary(Message, frozen=True, kw_only=True):
    parts: tuple[Message, ...]  # Oldest first.


def summed_up(messages: Sequence[Message]) -> Message:
    if len(messages) == 1:
        return messages[0]
    return Summary(event=Event.SUMMARY, at=messages[-1].at, parts=tuple(messages))


def item(family: Family[Finding], workspace: str, external_url: str | None) -> Item:
    finding, diagnosis = family.root, family.root.diagnosis
    return Item(
        id=finding.id,
        address=finding.address,
        deposed=finding.deposed,
        action=diagnosis.action,
        verdict=diagnosis.verdict,
        cause=diagnosis.cause,
        attributes=diagnosis.attributes,
        hazards=diagnosis.hazards,
        why=why(diagnosis),
        location=diagnosis.location,
        first_seen=finding.first_seen.replace(microsecond=0),
        cascade=tuple(follower.address for follower in family.cascade),
        command=shlex.join(["tfwatch", "explain", finding.address, "-w", workspace]),
        url=_link(external_url, "findings", str(finding.id)),
        drifted=finding.drifted,
        real_changes=tuple(in_family(family, depth=1)),  # Further down, a map's key may be a value.
        supersedes=finding.supersedes,
        commit=diagnosis.commit,
        began_with_commit=diagnosis.began_with_commit,
        group=finding.group,
        module_source=diagnosis.module_source,
        module_version=diagnosis.module_version,
        came_back=diagnosis.came_back,
    )


def outage(workspace: WorkspaceRow) -> Outage | None:
    if not workspace.failure or not workspace.failing_since:
        return None
    return Outage(
        kind=workspace.failure.kind,
        error=workspace.failure.message,
        advice=workspace.failure.advice,
        since=workspace.failing_since.replace(microsecond=0),
        command=shlex.join(["tfwatch", "runs", "-w", workspace.name]),
        group=failure_group(workspace.failure, workspace.name),
    )


def workspace_link(workspace: str, external_url: str | None) -> str | None:
    return _link(external_url, "workspaces", workspace)


def _link(external_url: str | None, kind: str, name: str) -> str | None:
    return external_url and f"{external_url.rstrip('/')}/{kind}/{quote(name, safe='')}"


def why(diagnosis: Diagnosis) -> str:
    cause = [CAUSES[diagnosis.cause]] if diagnosis.action else []
    if diagnosis.cause is Cause.VOLATILE_VALUE and diagnosis.function:
        cause = [f"{diagnosis.function}() gives it a new value on every run"]
    return "; ".join([*cause, *(HAZARDS[hazard] for hazard in diagnosis.hazards)])
