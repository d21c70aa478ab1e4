"""The comment in an issue's body that says whose it is. It holds all that must outlive the database."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec import Struct

MAX_WORKSPACES = 3000
MAX_ADDRESSES = 300
# Users' text never starts a line, so it cannot pass for one.
MARKER = re.compile(r"^<!-- tfwatch (\{.*\}) -->\s*", re.MULTILINE)


class Marker(Struct, frozen=True, omit_defaults=True):
    group: str
    ended: bool = False  # If not, it was a person who closed the issue.
    text: str = ""  # A digest of the title and the body.
    traits: frozenset[str] = frozenset()  # All that the group has had since the issue was opened.
    workspaces: frozenset[str] = frozenset()  # Digests of names.
    addresses: frozenset[str] = frozenset()  # Digests too.
    at: datetime | None = None  # When it was written. A database with no later run knows less than it does.

    @classmethod
    def find(cls, body: str) -> "Marker | None":
        try:
            return msgspec.json.decode(found[1], type=cls) if (found := MARKER.search(body)) else None
        except msgspec.DecodeError:
            return None

    def above(self, body: str) -> str:
        """The body, with this as its only marker."""
        fields = msgspec.json.encode(self, order="deterministic").decode()
        return f"<!-- tfwatch {fields} -->\n\n{MARKER.sub('', body)}"


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=4).hexdigest()


def at_most(limit: int, digests: Iterable[str]) -> frozenset[str]:
    """The same ones each time."""
    return frozenset(sorted(set(digests))[:limit])
