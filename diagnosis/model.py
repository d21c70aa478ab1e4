"""What a diagnosis says. Everything here is free of secrets, and is stored and shown as it is."""

import hashlib
import json
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr

from tfwatch.plans.history import Edit


class Verdict(StrEnum):
    PHANTOM = "phantom"
    SUSPECTED = "suspected"
    PENDING = "pending"
    DRIFT = "drift"


# None is a hazard on a resource with no planned change.
WORST_FIRST = (Verdict.PHANTOM, None, Verdict.SUSPECTED, Verdict.DRIFT, Verdict.PENDING)
REAL = (Verdict.DRIFT, Verdict.PENDING)


def rank(verdict: Verdict | None) -> int:
    """Lowest for the worst."""
    return WORST_FIRST.index(verdict)


class Cause(StrEnum):
    VOLATILE_VALUE = "volatile_value"
    EQUIVALENT_VALUE = "equivalent_value"
    NOT_PERSISTED = "not_persisted"
    DECAYING_VALUE = "decaying_value"
    CONTESTED = "contested"
    DEFERRED_READ = "deferred_read"
    CASCADE = "cascade"
    TAINTED = "tainted"
    CONFIG_CHANGE = "config_change"
    EXTERNAL_CHANGE = "external_change"


class Hazard(StrEnum):
    IGNORE_CHANGES_INEFFECTIVE = "ignore_changes_ineffective"
    COVERT_REPLACEMENT = "covert_replacement"
    MISSING_CASCADE = "missing_cascade"
    SENSITIVE_TRIGGER = "sensitive_trigger"


class ProofKind(StrEnum):
    VOLATILE_FUNCTION = "volatile_function"
    SURVIVED_APPLY = "survived_apply"
    NEVER_REPEATS = "never_repeats"
    RIVALS_TAKE_TURNS = "rivals_take_turns"
    FLIPS = "flips"
    REPLANNED = "replanned"


class Key(NamedTuple):
    """A finding's identity within its workspace."""

    address: str
    deposed: str | None = None


class GroupKey(NamedTuple):
    """What the findings that one edit would end have in common. It holds no line, version or credential."""

    module: str | None  # None where no source was given, so that only the workspace tells modules apart.
    block: str
    attributes: tuple[str, ...]
    cause: str

    def id(self, workspace: str) -> str:
        return group_id(self.module or [workspace], self.block, self.attributes, self.cause)


def group_id(*parts: object) -> str:
    """Unkeyed, so that it outlives the database. Issues carry it, so what goes in must never change."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


class SourceLocation(Struct, frozen=True, kw_only=True):
    file: str  # Relative to the root module.
    line: int
    path: str = ""  # From the top of the repository, and what people are shown. Outside one, it is `file`.
    url: str | None = None  # The line at the commit that was planned, where the host is known.

    def __post_init__(self) -> None:
        force_setattr(self, "path", self.path or self.file)


class SourceLine(SourceLocation, frozen=True, kw_only=True):
    code: str  # With literals that could be secrets taken out.
    note: str = ""  # "new on every run", "forces replacement"


class Blame(Struct, frozen=True, omit_defaults=True):
    """One value that the change is blamed on."""

    path: tuple[str | int, ...]  # ("triggers", "build")
    difference: str  # "16 -> 24", "only in letter case", "a sensitive value that has moved"
    verdict: Verdict
    cause: Cause | None = None
    drifted: bool = False  # It was changed outside Terraform, and is no proven phantom.


class IssueReport(Struct, frozen=True):
    """A known issue that matches."""

    cure: str
    url: str


class Diagnosis(Struct, frozen=True, kw_only=True, omit_defaults=True):
    action: str | None  # create, update, replace, delete, forget, or one that a later engine adds.
    verdict: Verdict | None  # With `action` and `cause`, None for a hazard on an unchanged resource.
    cause: Cause | None
    summary: str  # A few words for a table: "timestamp() at main.tf:2", "length 16 -> 24".
    streak: int = 0
    applies_survived: int = 0
    attributes: tuple[str, ...] = ()
    blames: tuple[Blame, ...] = ()
    root: str | None = None  # A finding that is no cascade. For a pending change, it may have been applied.
    hazards: tuple[Hazard, ...] = ()
    evidence: tuple[str, ...] = ()
    trail: tuple[SourceLine, ...] = ()  # From the value's origin to the resource.
    onset: tuple[str, ...] = ()  # Sentences on what differed from the last run without this finding.
    proof: ProofKind | None = None  # None for a cascade, whose root has the proof.
    function: str | None = None  # The volatile function at the start of the trail.
    resource_type: str = ""
    provider: str = ""
    module_source: str | None = None  # Of a downloaded module in which the trail starts, less credentials.
    module_version: str | None = None
    drifted: bool = False  # A blamed value was changed outside Terraform, and is no proven phantom.
    outside_edits: int = 0  # How often that has been seen to happen. Each is news.
    came_back: bool = False  # A value has begun to drift, and lately did so before.
    exclusive: bool = False  # Its plan held the state's lock, so it overlapped no apply.
    remedy: str | None = None  # Where the sign has one of its own.
    known_issue: IssueReport | None = None
    commit: Edit | None = None  # That last changed what the source asks of the blamed value.
    began_with_commit: bool = False
    destroys: int = 0  # How many objects an apply of the whole plan would replace or delete.
    untraced: bool = False  # The tracing budget ran out, so a phantom may have been missed.

    @property
    def began_with(self) -> Edit | None:
        return self.commit if self.began_with_commit else None

    @property
    def location(self) -> SourceLocation | None:
        """Where the trail starts, without the code."""
        if not self.trail:
            return None
        first = self.trail[0]
        return SourceLocation(file=first.file, line=first.line, path=first.path, url=first.url)

    @property
    def real_changes(self) -> tuple[Blame, ...]:
        """The blamed values that one apply will settle, whatever the verdict of the whole."""
        return tuple(blame for blame in self.blames if blame.verdict in REAL)


class Outcome(Struct, frozen=True):
    """What one plan makes of one finding."""

    diagnosis: Diagnosis
    memory: str  # Opaque JSON text, for the next diagnosis.
    group: GroupKey  # A cascade has its root's.
    was: Key | None  # The open finding that this continues. After a move it differs from its own key.
    supersedes: bool = False  # A new episode: `was` is resolved as it stood, and this takes over from it.
