"""A resource refers to one that is being replaced, yet the plan leaves that reference as it is."""

from collections.abc import Iterator

from tfwatch.diagnosis.blame import changes_at
from tfwatch.diagnosis.context import PlanContext
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind, Origin

_IDENTITY = ("id", "name", "arn")


def find(context: PlanContext) -> Iterator[tuple[Change, str]]:
    """Only what the state lists as depending on a replaced block is decoded and traced."""
    replaced = {
        f"{change.type}.{change.name}" for change in context.plan.changes if change.action == "replace"
    }
    if not replaced:
        return
    for change in context.plan.resources:
        stays = change.mode == "managed" and change.action in ("no-op", "update") and not change.deposed
        stored = context.plan.state.get(change.address)
        if stays and stored:
            depends_on = {".".join(block.split(".")[-2:]) for block in stored.depends_on}
            if depends_on & replaced and (evidence := _left_behind(context, change)):
                yield change, evidence


def _left_behind(context: PlanContext, change: Change) -> str | None:
    if (resource := context.tracer.source.resource(change)) is None:
        return None
    for name in resource.arguments:
        for origin in context.tracer.trace(change, (name,)).inner:
            if _is_lost(context, origin) and not changes_at(change, (name,)):
                return f"{name} comes from {origin.name}, which is being replaced, yet is left unchanged."
    return None


def _is_lost(context: PlanContext, origin: Origin) -> bool:
    reads_an_attribute = origin.kind is Kind.RESOURCE and origin.must and origin.path
    upstream = context.changing(origin.name) if reads_an_attribute else None
    if upstream is None or upstream.action != "replace":
        return False
    return origin.path[0] in _IDENTITY or changes_at(upstream, origin.path)
