"""The values that Terragrunt took from `sops_decrypt_file`. It hands them to the engine with no mark."""

from collections.abc import Iterator

from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Flow, Kind, select
from tfwatch.plans.tracing.tracer import Tracer
from tfwatch.plans.values import Value, child, leaves


def decrypted(capture: Capture) -> Iterator[Value]:
    """Both the old and the new strings, wherever one may be."""
    if capture.snapshot is None or capture.snapshot.unit is None:
        return
    tracer = Tracer(capture.snapshot, capture.plan)
    for change in (*capture.plan.resources, *capture.plan.drift):
        for name in _attributes(change):
            sides = [child(change.before, name), child(change.after, name)]
            yield from _strings(tracer.trace(change, (name,)), sides)


def _attributes(change: Change) -> set[str]:
    return {name for side in (change.before, change.after) if isinstance(side, dict) for name in side}


def _strings(flow: Flow, sides: list[Value]) -> Iterator[str]:
    if not any(each.kind is Kind.INPUT and each.name == "sops_decrypt_file()" for each in flow.origins):
        return
    maps = [side for side in sides if isinstance(side, dict)]
    if isinstance(flow.parts, dict) and len(maps) == len(sides) - sides.count(None):
        for key in {key for side in maps for key in side}:
            yield from _strings(select(flow, key), [side.get(key) for side in maps])
    else:
        yield from (leaf for leaf in leaves(sides) if isinstance(leaf, str))
