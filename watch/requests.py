"""What a user asks for, in a form that can be carried out here or sent to a daemon."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from tfwatch.config.durations import LONGEST
from tfwatch.plans.capture import Capture


class SilenceRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    resource: str = Field(min_length=1)
    workspace: str | None = None
    attribute: str | None = None
    seconds: int = Field(ge=1, le=int(LONGEST.total_seconds()))
    reason: str = Field(default="", max_length=1000)
    author: str = Field(default="", max_length=200)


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
