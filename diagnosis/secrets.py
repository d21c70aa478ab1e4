"""The three tests for a secret: a mask, a secret-like name, or a sensitive value elsewhere in the plan."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cached_property

from msgspec import Raw

from tfwatch.diagnosis.comparison import document
from tfwatch.plans.credentials import has_credentials
from tfwatch.plans.model import Change, Plan
from tfwatch.plans.values import NULL, Value, ValuePath, child, decode, keys_within, leaves, marks

_SECRET_NAME = re.compile(
    r"pass(word|wd|phrase)|secret|token|credential|sensitive|connection.?string|authorization|bcrypt"
    r"|(private|api|access|account|master|signing|encryption|license|shared|client).?key"
    r"|(?<![a-z])(pass|pwd?|psk|dsn|creds|bearer)(?![a-z])",
    re.IGNORECASE,
)
_PAYLOADS = ("content", "content_base64", "data", "result", "value")
_WORD = re.compile(r"[^\W_]{4,}")
_PREFIX = 8

_CREDENTIAL = re.compile(r"://[^/\s:]*:(?!\d+(/|$))|-----BEGIN|(?i:bearer )")  # In a URL, PEM or header.
# Tokens that say by their prefix what they are.
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt)-|xox[abeprs]-|xapp-|npm_|pypi-|dckr_pat_|do[opr]_v1_"
    r"|hv[sbr]\.|[sr]k_(?:live|test)_|whsec_|sk-(?:ant|proj)-|SG\.|AIza|GOCSPX-|AGE-SECRET-KEY-)"
    r"(?=[\w-]{0,80}[A-Z\d])[\w-]{20}"
    r"|[A-Za-z0-9]{14}\.atlasv1\."  # HCP Terraform
    r"|eyJ[\w-]{10,2000}+\.eyJ"  # JWT
    r")"
)
_RUN = re.compile(r"[\w+/=-]{12,}")
_MIXED_WORD = re.compile(r"\b(?=[^\W_]*\d)(?=[^\W_]*[^\W\d_])[^\W_]{6}")

_SEPARATORS = r"[-_./:, ]{0,3}"
_HARMLESS = re.compile(
    rf"{_SEPARATORS}([a-z]{{1,4}}{_SEPARATORS})?"  # A word too short to be a password: "api-".
    r"|-?(\d{1,4}h)?(\d{1,4}m)?(\d{1,4}s)?"  # For timeadd().
    rf"|((YYYY|MM|DD|hh|mm|ss|Z|'T'){_SEPARATORS}){{1,9}}"  # For formatdate().
    rf"|({_SEPARATORS}%[sdv]){{1,9}}"  # For format().
)
_INTERPOLATION = re.compile(r"\$\{[a-z][\w.]*(\([\w.]*\))?\}")  # In JSON syntax these are part of the text.


def plainly_harmless(literal: str) -> bool:
    """Guessing what looks like a secret keeps failing, so this says what cannot be one."""
    return all(_HARMLESS.fullmatch(part) for part in _INTERPOLATION.sub("\0", literal).split("\0"))


def secret_name(name: object) -> bool:
    return bool(_SECRET_NAME.search(str(name)))


def named_like_a_secret(change: Change, path: ValuePath) -> bool:
    in_payload = (
        bool(path) and path[0] in _PAYLOADS and (secret_name(change.type) or secret_name(change.name))
    )
    return in_payload or any(map(secret_name, path))


def masked(change: Change, path: ValuePath) -> bool:
    return any(marks(mask, path) for mask in change.masks)


def holds_a_credential(text: str) -> bool:
    return bool(_CREDENTIAL.search(text) or _TOKEN.search(text)) or has_credentials(text)


def looks_random(text: str) -> bool:
    """A long run of letters and digits may be a key that nobody marked."""
    return any(sum(map(str.isdigit, run)) >= 2 and not run.isdigit() for run in _RUN.findall(text))


def looks_like_a_password(text: str) -> bool:
    """Stricter than `looks_random`, for text in a line of source."""
    return bool(_MIXED_WORD.search(text.replace("_", " ")))


class Secrets:
    """The sensitive values of one plan. Lookups err towards yes, and take no longer for a larger plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def within(self, value: Value) -> bool:
        """Whether a value is a secret, holds one, or is a piece of one."""
        return any(self._touches(str(leaf)) for leaf in leaves(value) if not isinstance(leaf, bool | None))

    def is_key(self, name: str) -> bool:
        return name in self._keys

    def _touches(self, text: str) -> bool:
        if text in self._keys:
            return True
        text = text.casefold()
        if text in self._texts or not self._words.isdisjoint(_WORD.findall(text)):
            return True
        starts = (text[i : i + length] for length in self._prefix_lengths for i in range(len(text)))
        return not self._prefixes.isdisjoint(starts)

    @cached_property
    def _texts(self) -> frozenset[str]:
        found = (leaf for value in self._values for leaf in leaves(value))
        texts = {str(leaf) for leaf in found if not isinstance(leaf, bool | None) and leaf != ""}
        held_as_json = (leaf for text in texts for leaf in leaves(document(text)))
        texts |= {leaf for leaf in held_as_json if isinstance(leaf, str) and leaf}
        # Cut to whole groups of three bytes, the encoding starts alike whatever follows the secret.
        texts |= {b64encode(text.encode(errors="replace")[:6]).decode() for text in texts if len(text) >= 6}
        return frozenset(text.casefold() for text in texts)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(word for text in self._texts if len(text) < 500 for word in _WORD.findall(text))

    @cached_property
    def _prefixes(self) -> frozenset[str]:
        return frozenset(text[:_PREFIX] for text in self._texts if len(text) >= 4)

    @cached_property
    def _prefix_lengths(self) -> frozenset[int]:
        return frozenset(map(len, self._prefixes))

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(key for value in self._values for key in keys_within(value))

    @cached_property
    def _values(self) -> list[Value]:
        return list(self._find())

    def _find(self) -> Iterator[Value]:
        plan = self._plan
        yield from plan.sensitive_inputs
        yield from (value for name, value in (plan.variables or {}).items() if secret_name(name))
        for change in (*plan.resources, *plan.drift):
            body = change.body
            sides = (body.before,) if change.action == "no-op" else (body.before, body.after)
            yield from _marked(sides, {bytes(body.before_sensitive), bytes(body.after_sensitive)})
            if not change.has_masks:
                yield from _named(sides, change.address)
        for stored in plan.state.values():
            if stored.mode == "data":  # What a script or a remote state returns is seldom marked.
                yield from _marked((stored.values,), {bytes(stored.sensitive_values)})
                yield from _named((stored.values,), "" if stored.sensitive_values != NULL else stored.address)


def _named(sides: tuple[Raw, ...], address: str) -> Iterator[Value]:
    """What lies under a secret-like name at any depth, and the payload of a resource with such a name."""
    stack = [decode(side) for side in sides]
    if secret_name(address):
        yield from (child(side, name) for side in stack for name in _PAYLOADS)
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += value
        elif isinstance(value, dict):
            yield from (part for name, part in value.items() if secret_name(name))
            stack += value.values()


def _marked(sides: tuple[Raw, ...], masks: set[bytes]) -> Iterator[Value]:
    """Most masks mark nothing, and then nothing is decoded."""
    stack = [(decode(side), decode(Raw(mask))) for mask in masks if b"true" in mask for side in sides]
    while stack:
        value, mask = stack.pop()
        if mask is True:
            yield value
        elif isinstance(mask, dict):
            stack += ((child(value, key), part) for key, part in mask.items())
        elif isinstance(mask, list):
            stack += ((child(value, index), part) for index, part in enumerate(mask))
