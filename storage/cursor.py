"""How far a workspace on HCP Terraform has been read. It is written together with what was read."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct


class Position(NamedTuple):
    """Orders everything that happens in a workspace."""

    at: datetime
    created_at: datetime
    id: str
    phase: int


class ConfigurationVersion(Struct, frozen=True, omit_defaults=True):
    """The source that a run was given, and where it came from."""

    id: str
    commit: str | None = None
    subject: str = ""
    repository: str | None = None  # Its id, which holds no credentials.
    site: str | None = None  # The address of its pages.


class PollCursor(Struct, frozen=True, omit_defaults=True):
    workspace: str  # Its id there, since a name can be used again.
    position: Position | None = None
    caught_up: bool = False  # With its past, at first contact.
    activity: str | None = None  # As the last whole poll found it. While it stays, there is no new run.
    assessment: str | None = None  # The last one that was read.

    run: str | None = None  # Whose plan the open findings are from, until it is applied.
    applied_at: datetime | None = None  # An apply of that plan, which the next one has yet to be told of.
    applied_commit: str | None = None
    # The API does not say which state a past run had, so this counts the applies that plans were told of.
    serial: int = 1

    planned: ConfigurationVersion | None = None  # By the last run.
    applied: ConfigurationVersion | None = None  # By the last run that succeeded.
