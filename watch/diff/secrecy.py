"""Which values `diff` withholds, beyond those that the engine marks."""

import re
from base64 import b64decode
from contextlib import suppress

from tfwatch.diagnosis.members import name_of
from tfwatch.diagnosis.secrets import Secrets, holds_a_credential, looks_random, secret_name
from tfwatch.plans.model import Plan
from tfwatch.plans.values import Value, marks

# As in "password: x", "TOKEN=x" and "--password x".
_LABEL = re.compile(r"""(?<![\w.-])([\w.-]++)["']?[ \t]*+(?:=|:(?=[\s"']))|(?<!\S)--([\w-]++)""")
_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_]*")


class Secrecy:
    def __init__(self, plan: Plan) -> None:
        self._secrets = Secrets(plan)
        self.has_marks = all(change.has_masks for change in plan.changes)

    def quotes_a_secret(self, value: Value) -> bool:
        """Whether it holds something that is sensitive elsewhere in the plan."""
        return self._secrets.within(value)

    def hides(self, value: Value) -> bool:
        """For a string or a number."""
        if not isinstance(value, str):
            return self.quotes_a_secret(value)
        is_suspect = not self.has_marks and looks_random(value)
        return is_suspect or any(map(self._hides_text, {value, _decoded(value)}))

    def hides_key(self, key: str, *, in_block: bool) -> bool:
        """The keys of a map are data, and those of a block come from the provider."""
        if in_block and _ATTRIBUTE.fullmatch(key):
            return False
        return self.quotes_a_secret(key) or holds_a_credential(key)

    def mask(self, value: Value) -> Value:
        """Marks what would be hidden in the value, as the engine's masks do."""
        if isinstance(value, dict):
            return {key: mask for key, part in value.items() if marks(mask := self.mask(part))}
        return list(map(self.mask, value)) if isinstance(value, list) else self.hides(value)

    def _hides_text(self, text: str) -> bool:
        is_labelled = any(secret_name(label[1] or label[2]) for label in _LABEL.finditer(text))
        return is_labelled or holds_a_credential(text) or self.quotes_a_secret(text)


def names_a_secret(block: Value) -> bool:
    """As in {name = "DB_PASSWORD", value = "..."}."""
    name = name_of(block)
    return isinstance(block, dict) and name is not None and secret_name(block[name])


def _decoded(text: str) -> str:
    with suppress(ValueError):
        return b64decode(text, validate=True).decode()
    return text


def flag_values(arguments: Value) -> list[Value]:
    """Marks the "x" in ["--password", "x"]."""
    earlier = [None, *arguments] if isinstance(arguments, list) else []
    return [isinstance(each, str) and each.startswith("-") and secret_name(each) for each in earlier]
