"""Put values and source lines into words that hold no secret. No value reaches a report any other way."""

import json
import re
from itertools import takewhile

from tfwatch.diagnosis.blame import Blamed, Whole
from tfwatch.diagnosis.comparison import (
    Likeness,
    encoded,
    likeness,
    looks_like_json,
    seconds,
    unordered,
    without_noise,
)
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.disclosure import MAX_SHOWN, Disclosure, has_a_secret_label
from tfwatch.diagnosis.member_changes import Fate, compare
from tfwatch.diagnosis.member_wording import in_words
from tfwatch.diagnosis.secrets import (
    holds_a_credential,
    looks_like_a_password,
    looks_random,
    masked,
    named_like_a_secret,
    plainly_harmless,
    secret_name,
)
from tfwatch.plans.expressions import Line
from tfwatch.plans.model import Change
from tfwatch.plans.quoting import QuotableFile, Token
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.values import Value, ValuePath, as_written, at, keys_within, mask_at

_WITHHELD = "…"
_ALL_WITHHELD = re.compile(f"{_WITHHELD}+")
_MAX_CODE = 160
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")
_WHOLES = {
    Whole.CREATE: "new",
    Whole.GONE: "deleted outside Terraform",
    Whole.REMOVE: "no longer wanted",
    Whole.TAINTED: "tainted",
    Whole.REQUESTED: "asked for with -replace",
    Whole.TRIGGERED: "replace_triggered_by",
}


class Redactor:
    def __init__(self, context: PlanContext, *, show_values: bool) -> None:
        self._context = context
        self._show_values = show_values
        self._files: dict[str, QuotableFile] = {}
        self._lines: dict[tuple[Line, bool, bool], str] = {}
        self._without_literals: dict[Line, str] = {}  # These read the same whatever may be shown.

    def path(self, change: Change, value: Blamed) -> ValuePath:
        """The path as far as it may be shown: the keys of a sensitive map are sensitive too."""

        def public(length: int) -> bool:
            inside = any(mask_at(mask, value.path[: length - 1]) is True for mask in change.masks)
            key = value.path[length - 1]
            return not inside and (isinstance(key, int) or not self._secret_text(key))

        if len(value.path) < 2:
            return value.path
        return value.path[: max(takewhile(public, range(2, len(value.path) + 1)), default=1)]

    def name(self, change: Change, value: Blamed) -> str:
        return "".join(map(as_written, self.path(change, value))).removeprefix(".") or "The resource"

    def is_secret(self, change: Change, value: Blamed) -> bool:
        if not value.path:
            return False
        inside = set(keys_within([value.before, value.after]))
        return masked(change, value.path) or named_like_a_secret(change, (*value.path, *inside))

    def difference(self, change: Change, value: Blamed) -> str:
        before, after = value.before, value.after
        if value.whole:
            return _WHOLES[value.whole]
        if self.is_secret(change, value):
            return f"a sensitive value that {_movement(value)}"
        if value.unknown:
            return "is known only after the apply"
        if encoded(before) == encoded(after):
            return "with no visible difference"
        if sides := self.sides(change, value):
            return " -> ".join(sides)
        if isinstance(before, list) and encoded(unordered(before)) == encoded(unordered(after)):
            return f"differs only in {Likeness.ORDER}"
        if way := likeness(before, after):
            return f"differs only in {way}"
        if without_noise(before) is None:
            return "added"
        return "removed" if without_noise(after) is None else "changed"

    def members(self, change: Change, value: Blamed, *, drifted: bool) -> str | None:
        """What became of the members of a list, a map or a JSON string, if they really differ."""
        before, after = value.before, value.after
        if not (_may_have_members(before) or _may_have_members(after)) or self.is_secret(change, value):
            return None
        if not value.unknown and likeness(before, after):
            return None
        planned = compare(before, after, mask_at(change.unknown, value.path))
        if planned is None or not planned.inside or planned.fate is Fate.UNKNOWN:
            return None
        undoing = planned if drifted else None
        if drifted and value.changed_outside and not value.drifted:  # It was edited as well.
            undoing = compare(before, at(self._context.stored(change), value.path))
        return in_words(planned, undoing, str(value.path[-1]), self._disclosure(change, value))

    def _disclosure(self, change: Change, value: Blamed) -> Disclosure | None:
        path, sides = value.path, (change.before, change.after)
        around = (at(side, path[:length]) for side in sides for length in range(1, len(path)))
        if not change.has_masks or any(map(has_a_secret_label, around)):
            return None
        strings = self._shows_strings(value)
        return Disclosure(is_secret=self._secret_text, strings=strings)

    def sides(self, change: Change, value: Blamed) -> tuple[str, str] | None:
        """What the state holds and what is asked for, if both may be shown."""
        if value.whole or value.unknown or self.is_secret(change, value):
            return None
        if not all(self._readable(side, value) for side in (value.before, value.after)):
            return None
        return json.dumps(value.before, ensure_ascii=False), json.dumps(value.after, ensure_ascii=False)

    def held_form(self, change: Change, value: Blamed) -> str | None:
        """What the state holds, where that may be shown. A duration may, as any number does."""
        held, asked = value.before, value.after
        if value.unknown or self.is_secret(change, value) or held is None:
            return None
        has_units = any(isinstance(side, str) and seconds(side) for side in (held, asked))
        is_duration = has_units and likeness(held, asked) is Likeness.TIME_FORMAT
        if is_duration and not self._context.secrets.within([held, asked]):
            return str(held)
        return json.dumps(held, ensure_ascii=False) if self._readable(held, value) else None

    def _readable(self, side: Value, value: Blamed) -> bool:
        if isinstance(side, str):
            return self._shows_strings(value) and len(side) <= MAX_SHOWN and not self._secret_text(side)
        return not isinstance(side, dict | list) and not self._context.secrets.within(side)

    def _shows_strings(self, value: Blamed) -> bool:
        """Terragrunt hands on what it decrypts or fetches with no mark, even a sensitive output."""
        return self._show_values and not value.has(Kind.INPUT) and not self._names_a_secret(value.trail)

    def _secret_text(self, text: str) -> bool:
        unmarked = holds_a_credential(text) or (not self._show_values and looks_random(text))
        return unmarked or self._context.secrets.within(text)

    def quote(self, lines: tuple[Line, ...], change: Change, value: Blamed, *, volatile: bool) -> list[str]:
        """The lines that a value passes through. If one is named like a secret, all lose their literals."""
        secret = self.is_secret(change, value) or self._names_a_secret(lines)
        # The text of a known value is that value, and is shown no more readily here than anywhere else.
        text = not secret and (self._show_values or value.unknown or volatile or value.whole is not None)
        return [self._code(line, text and not self._is_generated(line), not secret) for line in lines]

    def _is_generated(self, line: Line) -> bool:
        """Then it may spell out what Terragrunt fetched or decrypted."""
        unit = self._context.tracer.source.snapshot.unit
        return unit is not None and line.file in unit.generated

    def _names_a_secret(self, lines: tuple[Line, ...]) -> bool:
        return any(secret_name(self._code(line, False, False)) for line in lines)

    def _code(self, line: Line, text: bool, numbers: bool) -> str:
        if known := self._without_literals.get(line) or self._lines.get((line, text, numbers)):
            return known
        if line.file not in self._files:
            snapshot = self._context.tracer.source.snapshot
            of_the_unit = snapshot.unit is not None and line.file in snapshot.unit.files
            text_of_file = snapshot.text(line.file)
            self._files[line.file] = QuotableFile(line.file, text_of_file, is_configuration=of_the_unit)
        pieces = list(self._files[line.file].pieces(line.number))
        # As in "password=...".
        labelled = any(kind is Token.TEXT and secret_name(piece) for kind, piece in pieces)
        allowed = {Token.TEXT: text and not labelled, Token.NUMBER: numbers and not labelled}
        code = "".join(self._piece(kind, piece, allowed.get(kind, False)) for kind, piece in pieces)
        code = _ALL_WITHHELD.sub(_WITHHELD, " ".join(code.split()))
        code = code if len(code) <= _MAX_CODE else code[:_MAX_CODE] + _WITHHELD
        if any(kind in allowed for kind, _ in pieces):
            self._lines[line, text, numbers] = code
        else:
            self._without_literals[line] = code
        return code

    def _piece(self, kind: Token, piece: str, allowed: bool) -> str:
        if kind is Token.COMMENT:
            return " "
        if kind is Token.CODE:  # An unquoted key of a sensitive map looks like any other name.
            return _IDENTIFIER.sub(
                lambda name: _WITHHELD if self._context.secrets.is_key(name[0]) else name[0], piece
            )
        if not allowed or len(piece) > MAX_SHOWN or self._secret_text(piece):
            return _WITHHELD
        if kind is Token.NUMBER or plainly_harmless(piece):
            return piece
        return piece if self._show_values and not looks_like_a_password(piece) else _WITHHELD


def _may_have_members(value: Value) -> bool:
    return looks_like_json(value) if isinstance(value, str) else isinstance(value, dict | list)


def _movement(value: Blamed) -> str:
    if value.unknown:
        return "is known only after the apply"
    if encoded(value.before) == encoded(value.after):
        return "has not moved"
    return "is missing from the state" if without_noise(value.before) is None else "has moved"
