"""Strings and objects, put together from parts that have been evaluated."""

from collections import defaultdict

from msgspec.structs import replace

from tfwatch.plans.tracing import flows, folding
from tfwatch.plans.tracing.flows import Flow, blend, collection, maybe


def is_string(flow: Flow) -> bool:
    return isinstance(flow.value, str) or flows.never_known(flow)


def is_text(flow: Flow) -> bool:
    """Whether a template is sure to take it. A null or a collection is an error there."""
    return (flow.scalar and flow.value is not None) or flows.never_known(flow)


def text(parts: list[Flow], *, exact: bool) -> Flow:
    if any(part.absent for part in parts):
        return flows.chosen(flows.ABSENT, parts)
    flow = replace(blend(parts), holds_set=False)
    pieces = [flows.as_key(part) for part in parts]
    if None in pieces:
        return flow
    joined = folding.string("".join(map(str, pieces)))
    if exact:
        return replace(flow, value=joined)
    return replace(flow, heredoc=joined) if isinstance(joined, str) else flow


def written_object(entries: list[tuple[Flow, Flow]]) -> Flow:
    """A later entry replaces an earlier one with the same key, as it may if either key is undecided."""
    if all(flows.as_key(key) is not None for key, _ in entries):
        return collection({str(flows.as_key(key)): value for key, value in entries})
    *earlier, (_, last) = entries
    return flows.jumble([*(key for key, _ in entries), maybe(value for _, value in earlier), last])


def looped_object(entries: list[tuple[Flow, Flow]], *, groups: bool) -> Flow:
    grouped: dict[str, list[Flow]] = defaultdict(list)
    for key, value in entries:
        if (step := flows.as_key(key)) is None:
            return flows.jumble([flow for entry in entries for flow in entry])
        grouped[str(step)].append(value)
    return collection({key: collection(values) if groups else values[-1] for key, values in grouped.items()})
