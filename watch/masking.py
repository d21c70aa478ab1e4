"""Bring what was written with passwords in its addresses into line with the masked ones."""

import shlex
from contextlib import suppress
from dataclasses import replace

from tfwatch.config.errors import UserError
from tfwatch.config.loader import Config
from tfwatch.diagnosis.masking import Mask, holds_a_password, in_json
from tfwatch.storage import facts, masking
from tfwatch.storage.database import Database


def spellings(typed: str, mask: Mask) -> list[str]:
    """A machine that has not been given the key still answers to the masked spelling."""
    with suppress(UserError):
        return mask.spellings(typed)
    return [typed]


def with_masked_rules(config: Config, mask: Mask) -> Config:
    """Each `ignore` rule that names a password gains a twin that names its fingerprint."""
    rules = config.settings.ignore
    twins = [
        twin
        for rule in rules
        for address in spellings(rule.address, mask)[1:]
        if (twin := rule.model_copy(update={"address": address})) not in rules
    ]
    if not twins:
        return config
    return replace(config, settings=config.settings.model_copy(update={"ignore": (*rules, *twins)}))


def mask_history(database: Database, mask: Mask) -> None:
    """Once, for an earlier release's. Without the history's own key, or space, that is left for later."""
    with database.reading() as session:
        key_id = None if masking.is_masked(session) else facts.key_id(session)
    with suppress(UserError):
        if key_id and key_id == mask.fingerprinter().key_id:
            masking.mask_stored(database, mask, lambda text: in_json(text, lambda each: _masked(each, mask)))


def _masked(text: str, mask: Mask) -> str:
    """A message has a command, in which the address is quoted for a shell."""
    words = shlex.split(text) if text.startswith("tfwatch explain '") else []
    return shlex.join(map(mask, words)) if any(map(holds_a_password, words)) else mask(text)
