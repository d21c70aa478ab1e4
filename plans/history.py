"""What git says about a planned value. It is sent and stored, so it holds no value from plan or source."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct


class Edit(Struct, frozen=True):
    """A commit that changed what the source asks for."""

    id: str
    subject: str
    author: str
    at: datetime
    url: str | None = None  # The commit's page, where the host is known.


class Lacking(StrEnum):
    """Why history allows no conclusion."""

    OUTSIDE_INPUT = "outside_input"
    SHALLOW_CLONE = "shallow_clone"
    UNCOMMITTED = "uncommitted"
    IMPORT_BLOCK = "import_block"
    CHANGED_MASK = "changed_mask"
    WALK_LIMIT = "walk_limit"
    UNREAD_SOURCE = "unread_source"

    @property
    def reason(self) -> str:
        return _REASONS[self]


_REASONS = {
    Lacking.OUTSIDE_INPUT: "the value depends on an input from outside the repository",
    Lacking.SHALLOW_CLONE: "the clone lacks older commits",
    Lacking.UNCOMMITTED: "the value has edits that are not committed",
    Lacking.IMPORT_BLOCK: "the resource was imported, so its state did not come from the source",
    Lacking.CHANGED_MASK: "what is marked sensitive has changed",
    Lacking.WALK_LIMIT: "the last edit is older than the commits that were read",
    Lacking.UNREAD_SOURCE: "some of the source could not be read",
}


class ValueHistory(Struct, frozen=True, omit_defaults=True):
    # The commit that last changed what the source asks of the value, or that added the block if none has
    # since. It is named even when something is lacking.
    edit: Edit | None = None
    since_added: bool = False  # No edit since the block was added. Never said of a resource as a whole.
    lacking: Lacking | None = None
    later_own_edit: Edit | None = None  # A later edit of the same resource that is in the stored state.
    later_other_edits: int = 0  # Later commits whose edits of other resources are in it, counted up to 2.
    provider_then: str | None = None  # The locked provider version at `edit`, if it has changed since.


def short_commit(commit: str | None) -> str:
    """A commit's id, as people are shown it."""
    return (commit or "")[:7]
