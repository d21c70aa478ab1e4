"""A sensitive value forces the replacement."""

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.diagnosis.secrets import masked, named_like_a_secret
from tfwatch.plans.model import Change


def check(redactor: Redactor, change: Change, values: list[Blamed]) -> str | None:
    if change.action != "replace":
        return None
    marked = masked if change.has_masks else named_like_a_secret
    for value in values:
        if value.path and marked(change, value.path):
            name, difference = redactor.name(change, value), redactor.difference(change, value)
            guess = (
                "" if change.has_masks else " This engine marks neither, so that is a guess from the names."
            )
            return f"{name} forces the replacement, and is {difference}.{guess}"
    return None
