"""Keep the passwords in `for_each` keys out of addresses."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.plans.addresses import replace_keys, string_keys
from tfwatch.plans.credentials import has_credentials, replace_credentials

_T = TypeVar("_T")
_MASKED = re.compile(r"hidden-[0-9a-f]{12}")
_AFTER_A_PIECE = re.compile(r'(?<!\\)"\].*|\*\Z')  # The rest of the address, or of a glob.
_LOGIN_IN_A_PIECE = re.compile(r"(?<=:).+(?=@)")


@dataclass(frozen=True)
class Mask:
    """Puts a keyed fingerprint in a password's place. Masking twice changes nothing."""

    fingerprinter: Callable[[], Fingerprinter]  # Most addresses need no key, so it is loaded late.

    def __call__(self, text: str) -> str:
        """Every address in the text."""
        return replace_keys(text, lambda key: replace_credentials(key, self._fingerprint))

    def within(self, struct: _T) -> _T:
        return msgspec.json.decode(in_json(msgspec.json.encode(struct).decode(), self), type=type(struct))

    def spellings(self, typed: str) -> list[str]:
        """What to look for, given an address, a glob, or a piece that begins or ends within a key."""
        return list(dict.fromkeys([typed, _in_typed(typed, self._fingerprint)]))

    def _fingerprint(self, secret: str) -> str:
        if _is_public(secret):
            return secret
        return f"hidden-{self.fingerprinter()(('address', secret.encode(errors='replace')))[:12]}"


def without_passwords(typed: str) -> str:
    """What a user has typed, fit for an error or a URL."""
    return _in_typed(typed, lambda secret: secret if _is_public(secret) else "...")


def _in_typed(typed: str, replacement: Callable[[str], str]) -> str:
    if holds_a_password(typed):
        return replace_keys(typed, lambda key: replace_credentials(key, replacement))
    start = len(typed) - len(typed.lstrip("*"))
    piece = _AFTER_A_PIECE.sub("", typed[start:], count=1)
    if has_credentials(piece):
        replaced = replace_credentials(piece, replacement)
    elif '["' in piece or "://" in piece:
        return typed
    else:  # As in "user:password@host".
        replaced = _LOGIN_IN_A_PIECE.sub(lambda password: replacement(password[0]), piece)
    return typed[:start] + replaced + typed[start + len(piece) :]


def _is_public(secret: str) -> bool:
    return secret == "*" or bool(_MASKED.fullmatch(secret))


def holds_a_password(address: str) -> bool:
    return any(map(has_credentials, string_keys(address)))


def lookalikes(old: Iterable[str], new: Iterable[str]) -> dict[str, str]:
    """Pair addresses that were masked under two keys, wherever no other could be meant."""
    alike: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, addresses in enumerate((old, new)):
        for address in filter(_MASKED.search, addresses):
            alike[_MASKED.sub("*", address)][side].add(address)
    return {was.pop(): now.pop() for was, now in alike.values() if len(was) == len(now) == 1}


def in_json(text: str, change: Callable[[str], str]) -> str:
    """Change each string of a JSON text, if any has an address with a key in it."""
    return in_strings(text, change) if '[\\"' in text else text


def in_strings(text: str, change: Callable[[str], str]) -> str:
    """Change each string of a JSON text."""

    def walk(value: object) -> object:
        if isinstance(value, dict):
            return {name: walk(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(walk, value))
        return change(value) if isinstance(value, str) else value

    return msgspec.json.encode(walk(msgspec.json.decode(text))).decode()
