"""What a user asks for, in a form that can be carried out here or sent to a daemon."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tfwatch.config.durations import MAX_DURATION
from tfwatch.plans.capture import Capture

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def check_text(text: str) -> str:
    """PostgreSQL cannot hold a NUL, and no database half a surrogate pair."""
    if _UNSTORABLE.search(text):
        raise ValueError("expected Unicode text with no NUL in it")
    return text


Storable = AfterValidator(check_text)
Text = Annotated[str, Storable]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SilenceRequest(Asked):
    resource: Annotated[str, Field(min_length=1), Storable]
    workspace: Text | None = None
    attribute: Text | None = None
    seconds: int = Field(ge=1, le=int(MAX_DURATION.total_seconds()), strict=True)
    reason: Annotated[str, Field(max_length=1000), Storable] = ""
    author: Annotated[str, Field(max_length=200), Storable] = ""


class ScanRequest(Asked):
    workspaces: list[Text] = Field(default=[], description="Names or globs. With none, all are planned.")
    after_apply: bool = Field(default=False, strict=True)


@dataclass(frozen=True, kw_only=True)
class Submission:
    """A plan that was made elsewhere."""

    workspace: str
    capture: Capture = field(repr=False)
    json: bytes = field(repr=False)  # What `capture.plan` was read from.
    at: datetime | None = None
    after_apply: bool = False
    partial: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
