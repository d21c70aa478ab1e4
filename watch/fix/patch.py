"""A patch that has passed its trial in the finding's own workspace, or the reason that there is none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from tfwatch.config.errors import UserError
from tfwatch.diagnosis.preview import Preview
from tfwatch.watch.fix.scratch import FileEdit, ScratchCopy

# What else a patch does to a workspace, given the plan with it. It completes "the patch".
Harm: TypeAlias = Callable[[ScratchCopy, Preview], str | None]


class NoPatchError(UserError):
    def __init__(self, address: str, reason: str) -> None:
        super().__init__(f"No patch: {address} {reason}.")
        self.address, self.reason = address, reason


@dataclass(frozen=True, kw_only=True)
class Patch:
    edits: tuple[FileEdit, ...]
    summary: str
    before: Preview
    after: Preview
    harm: Harm
    rewritten: frozenset[str] = frozenset()  # The names of the values that it edits in Terragrunt's files.
    ignores: tuple[str, ...] = ()  # A cure has none.
    needs_apply: bool = False  # The change is planned one last time.
    warnings: tuple[str, ...] = ()
