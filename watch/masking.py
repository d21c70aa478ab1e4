"""Bring what was written with passwords in its addresses into line with the masked ones."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tfwatch.config.errors import UserError
from tfwatch.config.loader import Config
from tfwatch.diagnosis.masking import Mask, holds_a_password, in_strings
from tfwatch.plans.addresses import string_keys
from tfwatch.plans.credentials import has_credentials, without_credentials
from tfwatch.storage import facts, masking
from tfwatch.storage.database import Database

_URL = re.compile(r'\b\w+://\S*[^\s:"]')  # Less the punctuation after it.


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
        if not masking.needs_masking(session):
            return
        key_id = facts.key_id(session)  # A history of nothing but failed runs has none.
    in_text = partial(_masked, mask=mask)
    with suppress(UserError):
        if key_id is None or key_id == mask.fingerprinter().key_id:
            masking.mask_stored(database, mask, in_text, partial(in_strings, change=in_text))


def _masked(text: str, mask: Mask) -> str:
    if not string_keys(text):  # An error or a commit's subject may quote a URL.
        return _URL.sub(lambda url: without_credentials(url[0]) if has_credentials(url[0]) else url[0], text)
    # A message has a command, in which the address is quoted for a shell.
    words = shlex.split(text) if text.startswith("tfwatch explain '") else []
    return shlex.join(map(mask, words)) if any(map(holds_a_password, words)) else mask(text)
