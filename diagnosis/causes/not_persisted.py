"""The API drops, rewrites or never returns the value that was set."""

import re

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Sign
from tfwatch.diagnosis.comparison import document, includes, without_noise
from tfwatch.plans.values import at

_DIGEST = re.compile(r"[0-9a-fA-F]{32}|[0-9a-fA-F]{40}|[0-9a-fA-F]{64}|[0-9a-fA-F]{128}")
_MASK = re.compile(r"\*{3,}|^<?(redacted|hidden|masked)>?$", re.IGNORECASE)
_VERSION = re.compile(r"v?\d+(\.\d+)*")
_ID = re.compile(r"(^|_)ids?$|^(parent|scope|self_link)$")


def stands_in_for_it(case: Case) -> Sign | None:
    before, after = case.value.before, case.value.after
    if not (case.unexplained and isinstance(before, str) and isinstance(after, str)):
        return None
    if _DIGEST.fullmatch(before) and not (_DIGEST.fullmatch(after) and len(after) == len(before)):
        return Sign(
            "is held in the state as a hash of another kind than the value that is set",
            "Fix: give the kind of value that the provider hashes, or use the argument meant for yours.",
        )
    if _MASK.search(before) and not _MASK.search(after):
        return Sign(
            "comes back from the API masked",
            "Fix: use a write-only argument if there is one. If not, add this one to ignore_changes.",
        )
    if _VERSION.fullmatch(after) and before.startswith((f"{after}.", f"{after}-")):
        return Sign(
            "comes back from the API as a fuller version than the one that is set",
            "Fix: write the full version, or let the API choose it and add it to ignore_changes.",
        )
    if before.startswith("arn:") and after.startswith(f"{before}:"):
        return Sign(
            "comes back from the API as an ARN without its qualifier",
            "Fix: pass the ARN without its qualifier, and give that in its own argument.",
        )
    if _is_fuller_id(before, after) and any(_ID.search(str(step)) for step in case.value.path):
        return Sign(
            "comes back from the API as a fuller id that ends in the one that is set",
            "Fix: write the full id, with its scope, as the API returns it.",
        )
    if _gained_keys(before, after):
        return Sign(
            "comes back from the API as the same JSON with more keys",
            "Fix: write the keys that the API adds into the document.",
        )
    return None


def _is_fuller_id(before: str, after: str) -> bool:
    return bool(after) and before != after and before.endswith(f"/{after.removeprefix('/')}")


def _gained_keys(before: str, after: str) -> bool:
    held, asked = document(before), document(after)
    return bool(asked) and includes(held, asked) and not includes(asked, held)


def empty_in_the_state(case: Case) -> Sign | None:
    value = case.value
    dropped = without_noise(value.before) is None and without_noise(value.after) is not None
    if case.unexplained and dropped and case.change.action == "replace" and not _is_a_new_key(case):
        return Sign("is set in the configuration but empty in the state, and that forces a replacement")
    return None


def _is_a_new_key(case: Case) -> bool:
    """In a map of which the state keeps the rest."""
    path = case.value.path
    holder = at(case.change.before, path[:-1]) if len(path) > 1 else None
    return isinstance(holder, dict) and bool(holder) and path[-1] not in holder


def never_there(case: Case) -> Sign | None:
    if case.value.whole is Whole.GONE and case.unexplained and case.track.outlived and case.recurring:
        return Sign("is in the state, but no plan has found it alive since")
    return None


SIGNS = (stands_in_for_it, empty_in_the_state, never_there)
