"""What may be shown from inside a list, a map or a JSON string. Each step inwards can only take away."""

import json
import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from tfwatch.diagnosis.secrets import secret_name
from tfwatch.plans.values import Value

MAX_SHOWN = 60  # Characters of a string.
_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_]{0,59}")
_BARE_KEY = re.compile(r"[A-Za-z_][\w-]*")
# The grammar of a policy, which says nothing of whose it is.
_POLICY_KEY = re.compile(r"Version|Statement|Sid|Effect|Condition|(Not)?(Action|Resource|Principal)")


class Disclosure(Struct, frozen=True, kw_only=True):
    is_secret: Callable[[str], bool]
    strings: bool  # Whether any may be shown. The keys of a map and all that JSON text holds count as such.
    closed: bool = False
    attributes: frozenset[str] = frozenset()  # Of this block, or of the blocks in this list.
    in_a_list: bool = False

    def within(self, *sides: Value, texts: tuple[str, ...] = ()) -> "Disclosure":
        """For the members of a list or a map, which may have been read from JSON `texts`."""
        closed = self.closed or (bool(texts) and (not self.strings or any(map(self.is_secret, texts))))
        if closed or any(map(has_a_secret_label, sides)):
            return replace(self, closed=True)
        if lists := [side for side in sides if isinstance(side, list)]:
            return replace(self, attributes=_attributes(lists), in_a_list=True)
        return replace(self, attributes=self.attributes if self.in_a_list else frozenset(), in_a_list=False)

    def value(self, value: Value) -> str | None:
        if self.closed or isinstance(value, dict | list) or (isinstance(value, str) and not self.strings):
            return None
        if not isinstance(value, bool | None) and (len(str(value)) > MAX_SHOWN or self.is_secret(str(value))):
            return None
        return json.dumps(value, ensure_ascii=False)

    def key(self, key: str) -> str | None:
        if _POLICY_KEY.fullmatch(key) and not self.is_secret(key):
            return key
        if key in self.attributes and not self.closed and not self.is_secret(key):
            return key
        quoted = self.value(key)
        return key if quoted and _BARE_KEY.fullmatch(key) else quoted


def has_a_secret_label(value: Value) -> bool:
    """As in {name = "DB_PASSWORD", value = ...} or ["--token", ...], where a neighbour gives it away."""
    parts = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return any(isinstance(part, str) and secret_name(part) for part in parts)


def _attributes(lists: list[list[Value]]) -> frozenset[str]:
    """A plan writes blocks and maps alike. But blocks all have the same keys, and a map has only one type."""
    blocks = [member for members in lists for member in members if isinstance(member, dict)]
    if not blocks:
        return frozenset()
    is_repeated = any(sum(isinstance(member, dict) for member in members) > 1 for members in lists)
    has_several_types = len({type(part) for part in blocks[0].values()}) > 1
    if not (is_repeated or has_several_types):
        return frozenset()
    return frozenset(filter(_ATTRIBUTE.fullmatch, set(blocks[0]).intersection(*blocks)))
