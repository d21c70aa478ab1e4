"""What a user asks for, in a form that can be carried out here or sent to a daemon."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from tfwatch.config.durations import MAX_DURATION
from tfwatch.diagnosis.evidence import HistoryReader
from tfwatch.plans.capture import Capture

MAX_REMOTES = 32
MAX_REASON_LENGTH, MAX_AUTHOR_LENGTH = 1000, 200

COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def check_text(text: str) -> str:
    """PostgreSQL cannot hold a NUL, and no database half a surrogate pair."""
    if _UNSTORABLE.search(text):
        raise ValueError("expected Unicode text with no NUL in it")
    return text


def check_commit(text: str) -> str:
    if not COMMIT.fullmatch(text):
        raise ValueError("expected a commit's id, of 7 or more hex digits, as `git rev-parse HEAD` prints")
    return text.lower()


Storable = AfterValidator(check_text)
Text = Annotated[str, Storable]
CommitId = Annotated[str, AfterValidator(check_commit)]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SilenceRequest(Asked):
    resource: Annotated[str, Field(min_length=1), Storable] | None = None
    # Left out when it is not used, because an older daemon refuses a key that it does not know.
    group: Text | None = Field(default=None, exclude_if=lambda group: group is None)
    workspace: Text | None = Field(default=None, description="A name, or a glob.")
    attribute: Text | None = None
    seconds: int = Field(ge=1, le=int(MAX_DURATION.total_seconds()), strict=True)
    reason: Annotated[str, Field(max_length=MAX_REASON_LENGTH), Storable] = ""
    author: Annotated[str, Field(max_length=MAX_AUTHOR_LENGTH), Storable] = ""

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.resource is None) == (self.group is None):
            raise ValueError("give either a resource or a group")
        if self.group is not None and self.attribute:
            raise ValueError("a group has its attributes already; leave the attribute out")
        return self


class DiffRequest(Asked):
    workspace: Annotated[str, Field(min_length=1), Storable]
    resource: Text | None = Field(default=None, description="An address, a glob, or a part of addresses.")


class ApplyReport(Asked):
    after_apply: bool = Field(default=False, description="A complete apply has just succeeded.")
    commit: CommitId | None = Field(default=None, description="With `after_apply`: the commit applied.")

    @field_validator("commit")
    @classmethod
    def _needs_an_apply(cls, commit: str | None, info: ValidationInfo) -> str | None:
        if commit and not info.data.get("after_apply"):
            raise ValueError("it names the commit that was applied, so it needs `after_apply`")
        return commit


class ScanRequest(ApplyReport):
    workspaces: list[Text] = Field(default=[], description="Names or globs. With none, all are planned.")
    after_apply: bool = Field(default=False, strict=True)


@dataclass(frozen=True)
class Clone:
    """The git checkout that a command was run in."""

    commit: str
    repositories: tuple[str, ...]  # Ids, as `engine/git/identity.py` makes them.


@dataclass(frozen=True)
class Applied:
    """What a caller can say of the commit that it has applied."""

    commit: str | None = None
    clone: Clone | None = None


UNKNOWN_COMMIT = Applied()


@dataclass(frozen=True, kw_only=True)
class Submission:
    """A plan that was made elsewhere."""

    workspace: str
    capture: Capture = field(repr=False)
    json: bytes = field(repr=False)  # What `capture.plan` was read from.
    at: datetime | None = None
    after_apply: bool = False
    applied: Applied = UNKNOWN_COMMIT
    partial: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    read_history: HistoryReader | None = None  # Only the sender has the repository.
