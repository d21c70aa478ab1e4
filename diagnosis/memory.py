"""What is kept between runs. It holds no value, only keyed fingerprints, and its size is bounded.

Every field has a default, so that any release can read what another wrote.
"""

from enum import StrEnum
from typing import TypeVar

import msgspec
from msgspec import Struct

from tfwatch.diagnosis.model import Cause

MAX_VALUES = 32
MAX_ATTRIBUTES = 256
MAX_RIVALS = 8


class Onset(StrEnum):
    """How a value got its target."""

    UNSEEN = "unseen"
    DRIFT = "drift"
    EDIT = "edit"  # Or any other new input, such as a data source's result.
    CATCH_UP = "catch_up"


class WorkspaceMemory(Struct, frozen=True, omit_defaults=True):
    key_id: str = ""
    serial: int | None = None
    engine: str | None = None
    providers: dict[str, str] = {}
    source: str | None = None
    variables: dict[str, str] | None = None  # After a clean run, only those that were given a value.
    commit: str | None = None


class Stamp(Struct, frozen=True, omit_defaults=True):
    """The circumstances in which a finding was last seen. After a partial plan they differ by finding."""

    serial: int | None = None
    engine: str | None = None
    provider: str | None = None
    revision: str = ""  # Of source and variables together.
    commit: str | None = None


class Proof(Struct, frozen=True):
    cause: Cause | None = None
    evidence: str = ""


class Track(Struct, frozen=True, omit_defaults=True):
    """One blamed value, for as long as it keeps its target."""

    before: str = ""
    target: str = ""
    onset: Onset = Onset.UNSEEN
    follows: str | None = None  # The resource that it is catching up with.
    rivals: tuple[str, ...] = ()
    proof: Proof | None = None
    touches: int = 0
    new_targets: int = 0  # In a row, with no edit.
    touched_on_the_way: bool = False  # An apply touched it between two of those.
    drifted: bool = False
    moved: bool = False  # `before` has changed with no apply.
    outlived: bool = False
    phantom: bool = False


class FindingMemory(Struct, frozen=True, omit_defaults=True):
    key_id: str = ""
    stamp: Stamp = Stamp()
    action: str | None = None
    streak: int = 0
    survived: int = 0
    state: dict[str, str] = {}  # The top-level attributes that the refresh left alone.
    id_may_change: bool = False
    covert: bool = False
    root: str | None = None
    onset: tuple[str, ...] = ()
    values: dict[str, Track] = {}  # By the fingerprint of their path, since a map key can be a secret.


_Memory = TypeVar("_Memory", WorkspaceMemory, FindingMemory)


def load(text: str, kind: type[_Memory]) -> _Memory:
    """Memory that cannot be read counts as made under another key."""
    try:
        return msgspec.json.decode(text, type=kind)
    except ValueError:
        return kind()


def dump(memory: WorkspaceMemory | FindingMemory) -> str:
    return msgspec.json.encode(memory).decode()
