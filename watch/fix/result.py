"""What `fix` hands back. Only the diff may hold values."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from tfwatch.diagnosis.model import Diagnosis


class WorkspaceTrial(Struct, frozen=True):
    """What the patch did to one workspace's plan."""

    workspace: str
    gone: tuple[str, ...] = ()  # "replace null_resource.build". Empty if nothing left the plan.
    left: tuple[str, ...] = ()  # Changes that it touched, and that are still planned.


class Untried(Struct, frozen=True):
    """A workspace that the patch reaches, and in which it was not planned."""

    workspace: str
    reason: str  # A clause: "past the limit of 10 workspaces".


class PatchReport(Struct, frozen=True, kw_only=True):
    """Fit for a pull request: it has no value from a plan, and no path of this machine. It is plain text."""

    workspace: str
    address: str  # The root of the cascade that was asked about.
    group: str
    diagnosis: Diagnosis  # As stored, with the evidence and the commit that began it.
    is_cure: bool  # Or else it silences, with `ignore_changes`.
    summary: str  # What the patch does, in a sentence.
    files: tuple[str, ...]  # As the diff names them.
    commit: str | None  # That was checked out. None outside git.
    trials: tuple[WorkspaceTrial, ...]  # The finding's own workspace comes first.
    untried: tuple[Untried, ...] = ()
    warnings: tuple[str, ...] = ()  # Sentences. A list that belongs to one follows on indented lines.


@dataclass(frozen=True)
class CheckedPatch:
    diff: bytes = field(repr=False)  # It quotes source, so it may hold values.
    root: Path | None  # Where the diff's paths start. None for tfwatch's own checkout of a repository.
    report: PatchReport
