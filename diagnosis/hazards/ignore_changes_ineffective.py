"""Replaced although `ignore_changes` covers what is blamed."""

from tfwatch.diagnosis.blame import Blamed, Whole
from tfwatch.diagnosis.context import PlanContext
from tfwatch.plans.model import Change


def check(context: PlanContext, change: Change, values: list[Blamed]) -> str | None:
    if change.action != "replace":
        return None
    if all(value.ignored for value in values):
        return "ignore_changes covers everything that forces this replacement, and does not stop it."
    resource = context.tracer.source.resource(change)
    if values[0].whole is Whole.TRIGGERED and resource and () in resource.ignore_changes:
        return "ignore_changes = all does not stop replace_triggered_by."
    return None
