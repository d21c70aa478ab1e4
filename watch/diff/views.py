"""What `diff --json` prints. It is public, like the other views."""

from typing import Any, Literal

from pydantic import Field

from tfwatch.watch.views import Answer, View

Action = Literal["add", "remove", "update", "none"]
Shape = Literal["value", "object", "list", "json"]


class ValueDiff(View):
    key: str | None = None  # None for a member of a list.
    action: Action
    shape: Shape = "value"  # A `value` has two sides, and the others have members.
    before: Any = None
    after: Any = None
    sensitive: bool = False  # Then neither side is given.
    unknown: bool = False
    forces_replacement: bool = False
    undoes_drift: bool = False
    reordered: bool = False
    members: list["ValueDiff"] = Field(default_factory=list)
    unchanged: int = 0  # How many members are left out.


class ResourceDiff(View):
    address: str
    deposed: str | None = None
    previous_address: str | None = None
    action: str
    reason: str | None = None
    imported: bool = False
    undoes_drift: bool = False  # And does nothing else.
    attributes: list[ValueDiff]
    unchanged: int = 0


class Diff(Answer):
    workspace: str
    commit: str | None
    drift: list[ResourceDiff]  # From the state to what is really there.
    changes: list[ResourceDiff]  # From what is really there to what the code asks for.
    warnings: list[str]
