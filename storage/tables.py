"""The tables. A change here needs a migration, and a test holds the two together."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Column, ForeignKey, Index, Text, text
from sqlalchemy.types import TypeEngine
from sqlmodel import Field, SQLModel

from tfwatch.diagnosis.model import Diagnosis
from tfwatch.engine.failures import Failure
from tfwatch.storage.columns import Id, Json, Moment
from tfwatch.storage.cursor import PollCursor
from tfwatch.storage.totals import Total

# Spelt once, because SQLite uses a partial index only for a query that repeats its condition.
PLANNED = ("clean", "changes")  # The results of a run that made a plan.
INCONCLUSIVE = "(result = 'failed' OR partial)"
# Users quote these ids, so SQLite must not hand out a deleted row's again.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class WorkspaceOrigin(StrEnum):
    """How tfwatch came to know a workspace."""

    NAMED = "named"
    DISCOVERED = "discovered"
    DIRECTORY = "directory"  # `scan DIR`
    PUSHED = "pushed"  # `ingest`
    HCP = "hcp"


def _key() -> Any:
    return Field(None, sa_column=Column(Id, primary_key=True))


def _link(table: str, *, optional: bool = False, index: bool = False) -> Any:
    return Field(None, sa_column=Column(Id, ForeignKey(f"{table}.id"), nullable=optional, index=index))


def _required(kind: TypeEngine[Any], **field: Any) -> Any:
    return Field(sa_column=Column(kind, nullable=False), **field)


def _optional(kind: TypeEngine[Any]) -> Any:
    return Field(None, sa_column=Column(kind))


class Row(SQLModel):
    """Rows are never validated, so pydantic need not spend start-up time on their schemas."""

    model_config = SQLModel.model_config | {"arbitrary_types_allowed": True, "defer_build": True}


class FactRow(Row, table=True):
    """What the database knows of itself, such as the id of the fingerprint key."""

    __tablename__ = "fact"

    name: str = Field(primary_key=True)
    value: str


class WorkspaceRow(Row, table=True):
    __tablename__ = "workspace"

    id: int = _key()
    name: str = Field(unique=True)
    origin: str
    declared_in: str | None = None  # The config file, or the directory.
    retired: bool = False
    labels: dict[str, str] = _required(Json(dict[str, str]), default_factory=dict)
    timeout_seconds: int | None = None
    next_run_at: datetime | None = _optional(Moment())

    last_seq: int = 0
    last_run_at: datetime | None = _optional(Moment())
    last_result: str | None = None
    last_digest: str | None = None  # Of the last run's attempt, so that sending that again records nothing.
    last_job: str | None = None  # The stamp of the last job that was served.
    last_success_at: datetime | None = _optional(Moment())
    warnings: tuple[str, ...] = _required(Json(tuple[str, ...]), default=())
    failure: Failure | None = _optional(Json(Failure))
    failure_streak: int = 0
    failing_since: datetime | None = _optional(Moment())
    totals: dict[str, Total] = _required(Json(dict[str, Total]), default_factory=dict)

    had_state: bool = False
    memory: str | None = _optional(Text())
    # Open findings change only when this or `last_seq` grows.
    resets: int = Field(default=0, sa_column_kwargs={"server_default": "0"})

    # What tells that a new workspace is an old one, moved.
    lineage: str | None = Field(default=None, index=True)
    resources: int | None = None  # In its state.
    ids_digest: str | None = None
    code_digest: str | None = None
    missing_since: datetime | None = _optional(Moment())  # From its config. It is not retired yet.
    former_name: str | None = None  # After a rename, until its config or its pipeline uses the new one.

    # Only for a workspace on HCP Terraform, where a poll may find no new run.
    cursor: PollCursor | None = _optional(Json(PollCursor))
    polled_at: datetime | None = _optional(Moment())

    @property
    def last_checked_at(self) -> datetime | None:
        """What its schedule counts from."""
        return self.polled_at if self.origin == WorkspaceOrigin.HCP else self.last_run_at

    @property
    def is_catching_up(self) -> bool:
        """Its past is being read for the first time, so its open findings may be long gone."""
        return self.origin == WorkspaceOrigin.HCP and not (self.cursor and self.cursor.caught_up)

    @property
    def is_listed(self) -> bool:
        return not self.retired and self.missing_since is None

    @property
    def is_configured(self) -> bool:
        return self.origin in (WorkspaceOrigin.NAMED, WorkspaceOrigin.DISCOVERED, WorkspaceOrigin.HCP)


class ContextRow(Row, table=True):
    __tablename__ = "context"

    id: int = _key()
    digest: str = Field(unique=True)
    commit: str | None = None
    subject: str | None = None
    source_digest: str | None = None
    engine_version: str | None = None
    providers: dict[str, str] = _required(Json(dict[str, str]), default_factory=dict)


class RunRow(Row, table=True):
    """Thin: what a run planned is in the spans that cover its `seq`."""

    __tablename__ = "run"
    __table_args__ = (
        Index("run_in_order", "workspace_id", "seq", unique=True),
        Index(
            "run_inconclusive",
            "workspace_id",
            "seq",
            "result",
            sqlite_where=text(INCONCLUSIVE),
            postgresql_where=text(INCONCLUSIVE),
        ),
        NEVER_REUSE_IDS,
    )

    id: int = _key()
    workspace_id: int = _link("workspace")
    seq: int
    at: datetime = _required(Moment())
    duration_ms: int | None = None
    result: str
    partial: bool = False
    after_apply: bool = False
    context_id: int | None = _link("context", optional=True, index=True)
    counts: dict[str, int] | None = _optional(Json(dict[str, int]))
    failure: Failure | None = _optional(Json(Failure))
    warnings: tuple[str, ...] | None = _optional(Json(tuple[str, ...]))
    url: str | None = None  # Its page on HCP Terraform.


class FindingRow(Row, table=True):
    __tablename__ = "finding"
    __table_args__ = (
        Index("finding_by_state", "resolved_at", "workspace_id"),
        # A hash, because a PostgreSQL B-tree refuses a very long address.
        Index("finding_by_address", "address", postgresql_using="hash"),
        NEVER_REUSE_IDS,
    )

    id: int = _key()
    workspace_id: int = _link("workspace")
    address: str
    deposed: str | None = None
    runs: int = 0  # That reported it, whatever the action.
    first_seq: int
    first_seen: datetime = _required(Moment())
    last_seen: datetime = _required(Moment())
    resolved_at: datetime | None = _optional(Moment())
    diagnosis: Diagnosis = _required(Json(Diagnosis))
    memory: str | None = _optional(Text())
    # Ids of findings, and no foreign keys: either may have been pruned, and its id is never used again.
    supersedes: int | None = _optional(Id)
    superseded_by: int | None = _optional(Id)
    group_id: str | None = Field(default=None, index=True)


class SpanRow(Row, table=True):
    """A finding's action and attributes over a range of runs. Failed runs inside the range do not count."""

    __tablename__ = "span"
    __table_args__ = (Index("span_by_end", "workspace_id", "last_seq"),)

    id: int = _key()
    workspace_id: int = _link("workspace")
    finding_id: int = _link("finding", index=True)
    first_seq: int
    last_seq: int | None = None  # None while it lasts, so that a repeat writes nothing.
    applied_seq: int | None = None  # The run that showed it had survived an apply. The next begins a span.
    action: str
    attributes: tuple[str, ...] = _required(Json(tuple[str, ...]))


class SilenceRow(Row, table=True):
    """For one finding, or else for a group or an address in every workspace that a glob matches."""

    __tablename__ = "silence"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: int = _key()
    workspace_id: int | None = _link("workspace", optional=True)
    address: str
    action: str | None = None
    attributes: tuple[str, ...] = _required(Json(tuple[str, ...]))  # Globs.
    reason: str
    author: str
    created_at: datetime = _required(Moment())
    expires_at: datetime = _required(Moment())

    workspaces: str | None = None  # The glob. `workspace_id` is set too only for a name with a wildcard.
    group_id: str | None = None
    cause: str | None = None
    # The drift that whoever added it could see: the count of outside edits, by the finding's id.
    drift: dict[int, int] | None = _optional(Json(dict[int, int]))

    @property
    def subject(self) -> str:
        return f"group {self.group_id}" if self.group_id else self.address


class ReceiverRow(Row, table=True):
    """What every process that delivers to a receiver must agree on. Never its URL."""

    __tablename__ = "receiver"

    id: int = _key()
    name: str = Field(unique=True)
    holder: str | None = None  # Only the holder of the lease sends.
    held_until: datetime | None = _optional(Moment())
    quiet_until: datetime | None = _optional(Moment())  # As its Retry-After asked.
    failures: int = 0
    error: str | None = None  # Why the latest attempt failed, if it did.
    pushed: str | None = _optional(Text())  # The state that it may still hold.
    recent: str | None = _optional(Text())  # What it was lately sent messages about.
    digest_at: datetime | None = _optional(Moment())  # When its last digest was queued, or first configured.


class AnnouncedRow(Row, table=True):
    """What one receiver was notified is wrong with one workspace."""

    __tablename__ = "announced"
    __table_args__ = (Index("announced_once", "workspace_id", "receiver", unique=True),)

    id: int = _key()
    workspace_id: int = _link("workspace")
    receiver: str
    told: str = _required(Text())


class OutboxRow(Row, table=True):
    """A message, until its receiver has taken it."""

    __tablename__ = "outbox"
    __table_args__ = (Index("outbox_in_order", "receiver", "id"), NEVER_REUSE_IDS)

    id: int = _key()
    receiver: str
    created_at: datetime = _required(Moment())
    message: str = _required(Text())
    refusals: int = 0
    set_aside: bool = False
    workspace: str | None = None  # One workspace's messages stay in order.
    held_until: datetime | None = _optional(Moment())  # It waits for a summary until then.


class TaskRow(Row, table=True):
    """What an admin is waiting for. The request and the result are encrypted, and neither stays for long."""

    __tablename__ = "task"

    id: str = Field(primary_key=True)
    kind: str
    workspace: str
    request: str = _required(Text())
    created_at: datetime = _required(Moment())
    expires_at: datetime = _required(Moment())
    heartbeat_at: datetime | None = _optional(Moment())  # None until a process takes it.
    result: str | None = _optional(Text())


class SessionRow(Row, table=True):
    """Someone who has signed in. To read a row, or make one, takes the browser's cookie and the key."""

    __tablename__ = "session"

    id: str = Field(primary_key=True)
    person: str = _required(Text())
    expires_at: datetime = _required(Moment())


class ActivityRow(Row, table=True):
    """What someone did on the pages."""

    __tablename__ = "activity"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: int = _key()
    at: datetime = _required(Moment())
    author: str
    kind: str
    workspace_id: int | None = _link("workspace", optional=True, index=True)
    group_id: str | None = Field(default=None, index=True)
    summary: str
    warnings: tuple[str, ...] = _required(Json(tuple[str, ...]), default=())
