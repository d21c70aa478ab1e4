"""What is kept between runs. It holds no value, only keyed fingerprints, and its size is bounded.

Every field has a default, so that any release can read what another wrote.
"""

from datetime import datetime
from enum import StrEnum
from typing import TypeVar

import msgspec
from msgspec import Struct

from tfwatch.diagnosis.model import Cause, ProofKind
from tfwatch.plans.history import ValueHistory

MAX_VALUES = 32
MAX_ATTRIBUTES = 256
MAX_RIVALS = 8
MAX_COMMITS = 8
MAX_DRIFTS = 256


class Onset(StrEnum):
    """How a value got its target."""

    UNSEEN = "unseen"
    DRIFT = "drift"
    EDIT = "edit"  # Or any other new input, such as a data source's result.
    CATCH_UP = "catch_up"
    AROUND_AN_APPLY = "around_an_apply"  # Which may have come after it, and failed to settle it.
    CREATION = "creation"  # The object was created with it, and does not hold it.


class Replanned(StrEnum):
    """What a value did when it was planned again."""

    STEADY = "steady"
    VOLATILE = "volatile"  # Its target was new each time, within seconds.
    MOVING = "moving"  # The same, but further apart.
    FALLING = "falling"  # The number that the object holds.


class WorkspaceMemory(Struct, frozen=True, omit_defaults=True):
    key_id: str = ""
    serial: int | None = None
    engine: str | None = None
    providers: dict[str, str] = {}
    source: str | None = None
    variables: dict[str, str] | None = None  # After a clean run, only those that were given a value.
    commit: str | None = None
    last_apply: tuple[str, int | None] | None = None  # The commit and serial of the last one reported.
    drifts: dict[str, tuple[datetime, ...]] = {}  # When each value began to drift, lately.


class Stamp(Struct, frozen=True, omit_defaults=True):
    """The circumstances in which a finding was last seen. After a partial plan they differ by finding."""

    serial: int | None = None
    engine: str | None = None
    provider: str | None = None
    revision: str = ""  # Of source and variables together.
    commit: str | None = None
    source: str | None = None


class Proof(Struct, frozen=True):
    cause: Cause | None = None
    evidence: str = ""
    kind: ProofKind = ProofKind.SURVIVED_APPLY


class Track(Struct, frozen=True, omit_defaults=True):
    """One blamed value, for as long as it keeps its target."""

    before: str = ""
    target: str = ""
    onset: Onset = Onset.UNSEEN
    follows: str | None = None  # The resource that it is catching up with.
    proof: Proof | None = None
    lapsed_by_upgrade: bool = False
    phantom: bool = False  # Its last verdict, whatever the proof.

    # Evidence from beyond the plan. None until it has been asked for.
    history: ValueHistory | None = None
    replanned: Replanned | None = None
    dates_from_an_edit: bool = False  # As far as tfwatch saw: it was there at once, or came with one.

    # Applies since it got its target.
    commits: tuple[str, ...] = ()  # The latest that were seen to ask for that target.
    unapplied: bool = False  # It was, or may have been, edited after the state was last written.
    written_once: bool = False  # Since then. That write, or a late report of it, may be of an older commit.
    outlived: bool = False  # One that may have been meant for it has been and gone.
    touches: int = 0  # How many worked on its resource, from a revision that asked for the target.
    first_touched: datetime | None = None

    # The target, where it changes with no edit.
    new_targets: int = 0  # In a row.
    touched_on_the_way: bool = False  # An apply touched it between two of those.
    flipped: bool = False  # From a create to a delete, or back.
    reported_flips: int = 0  # In a row, each straight after a reported apply.

    # The real object, where it changes with no apply.
    drifted: bool = False
    drifts_often: bool = False  # It had drifted and been put back twice lately, when this drift began.
    moved: bool = False  # Again, after it was first seen.
    moves: int = 0  # In plans running. Once that points to another writer, it stands.
    rivals: tuple[str, ...] = ()
    turns: int = 0  # How often in a row it or a rival has drifted just as the other settled.


class FindingMemory(Struct, frozen=True, omit_defaults=True):
    key_id: str = ""
    stamp: Stamp = Stamp()
    action: str | None = None
    streak: int = 0
    survived: int = 0
    outside_edits: int = 0
    state: dict[str, str] = {}  # The top-level attributes that the refresh left alone.
    created_with: dict[str, str] = {}  # For a create, the top-level attributes that it sets.
    side_effects: tuple[str, ...] | None = None  # For a replacement, the known changes that do not force it.
    id_may_change: bool = False
    covert: bool = False
    root: str | None = None
    onset: tuple[str, ...] = ()
    blamed: str = ""  # Which values are behind the verdict, and
    why: str = ""  # why. An edit that changes either ends the episode.
    covers_a_phantom: bool = False  # A real replacement has joined an update, whose `blamed` and `why` stand.
    values: dict[str, Track] = {}  # By the fingerprint of their path, since a map key can be a secret.
    riders: dict[str, Track] = {}  # Likewise, for what else changes.


_Memory = TypeVar("_Memory", WorkspaceMemory, FindingMemory)


def load(text: str, kind: type[_Memory]) -> _Memory:
    """Memory that cannot be read counts as made under another key."""
    try:
        return msgspec.json.decode(text, type=kind)
    except ValueError:
        return kind()


def dump(memory: WorkspaceMemory | FindingMemory) -> str:
    return msgspec.json.encode(memory).decode()
