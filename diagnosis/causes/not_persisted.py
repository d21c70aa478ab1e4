"""The API drops, rewrites or never returns the value that was set."""

import re

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case
from tfwatch.diagnosis.comparison import without_noise
from tfwatch.plans.values import at

_DIGEST = re.compile(r"[0-9a-fA-F]{32}|[0-9a-fA-F]{40}|[0-9a-fA-F]{64}|[0-9a-fA-F]{128}")
_MASK = re.compile(r"\*{3,}|^<?(redacted|hidden|masked)>?$", re.IGNORECASE)
_VERSION = re.compile(r"v?\d+(\.\d+)*")


def stands_in_for_it(case: Case) -> str | None:
    before, after = case.value.before, case.value.after
    if not (case.unexplained and isinstance(before, str) and isinstance(after, str)):
        return None
    if _DIGEST.fullmatch(before) and not (_DIGEST.fullmatch(after) and len(after) == len(before)):
        return "is held in the state as a hash of another kind than the value that is set"
    if _MASK.search(before) and not _MASK.search(after):
        return "comes back from the API masked"
    if _VERSION.fullmatch(after) and before.startswith((f"{after}.", f"{after}-")):
        return "comes back from the API as a fuller version than the one that is set"
    if before.startswith("arn:") and after.startswith(f"{before}:"):
        return "comes back from the API as an ARN without its qualifier"
    return None


def empty_in_the_state(case: Case) -> str | None:
    value = case.value
    dropped = without_noise(value.before) is None and without_noise(value.after) is not None
    holder = at(case.change.before, value.path[:-1]) if len(value.path) > 1 else None
    new_key = (
        holder and isinstance(holder, dict) and value.path[-1] not in holder
    )  # The rest of its map is kept.
    if case.unexplained and dropped and not new_key and case.change.action == "replace":
        return "is set in the configuration but empty in the state, and that forces a replacement"
    return None


def never_there(case: Case) -> str | None:
    if case.unexplained and case.recurring and case.value.whole is Whole.GONE:
        return "is in the state, but no plan has found it alive since"
    return None


SIGNS = (stands_in_for_it, empty_in_the_state, never_there)
