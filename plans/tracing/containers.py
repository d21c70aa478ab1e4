"""Functions that rearrange lists, sets and maps. Each gives None if it cannot say, or if it would fail."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.conversion import primitive
from tfwatch.plans.tracing.flows import UNDECIDED, Container, Flow, blend, collection, maybe, members
from tfwatch.plans.tracing.unification import as_list, as_set, unified_members

Rule = Callable[[list[Flow]], Flow | None]


def items(flow: Flow) -> list[Flow] | None:
    """The members of a list, tuple or set."""
    return list((members(flow) or {}).values()) if flows.is_list(flow) else None


def walk(roots: list[Flow]) -> Iterator[Flow]:
    """Each of these in turn, followed by all that it holds if it is a list, however deep."""
    waiting = roots[::-1]
    while waiting:
        yield (flow := waiting.pop())
        waiting += reversed(items(flow) or [])


def _ordered_items(flow: Flow) -> list[Flow] | None:
    return None if flow.container is Container.SET else items(flow)


def _entries(flow: Flow) -> dict[str, Flow] | None:
    """The members of a map or object."""
    found = None if flows.is_list(flow) else members(flow)
    return None if found is None else {str(key): member for key, member in found.items()}


def _lookup(arguments: list[Flow]) -> Flow | None:
    mapping, *others = arguments
    if not others or mapping.scalar or flows.is_list(mapping) or (key := flows.as_key(others[0])) is None:
        return None
    found, default = flows.select(mapping, key), others[1:]
    if not found.absent:
        certain = flows.size(mapping) is not None or flows.never_null(found)
        return found if certain else blend([found, maybe(default)])
    if not default:
        return None
    return _as_a_member(default[0]) if flows.may_be_map(mapping) else default[0]


def _as_a_member(default: Flow) -> Flow:
    """A map's default takes the type of its members, so "07" may become 7 and an object lose attributes."""
    if flows.size(default):
        return maybe([default])
    if not isinstance(text := default.value, str):
        return flows.loosened(default)
    if text in ("true", "false") or str(primitive(text, "number")) == text:
        return replace(default, loose=True)
    may_be_number = text.lower().lstrip("+-") == "inf" or (text and not text.strip("+-.0123456789eEpP"))
    return replace(default, value=UNDECIDED) if may_be_number else default


def _element(arguments: list[Flow]) -> Flow | None:
    sequence, index = arguments[0], arguments[-1].value
    ordered = flows.is_list(sequence) and sequence.container is not Container.SET
    if ordered and type(index) is int and (length := flows.size(sequence)):
        return flows.select(sequence, index % length)
    return None


def _merge(arguments: list[Flow]) -> Flow | None:
    given = [argument for argument in arguments if argument.value is not None]
    if not given or any(argument.scalar or flows.is_list(argument) for argument in given):
        return None
    merged: dict[str, Flow] = {}
    unknown: list[Flow] = []
    for argument in given:
        if (found := members(argument)) is None:
            merged = {key: maybe([value, argument]) for key, value in merged.items()}
            unknown.append(argument)
            found = flows.certain_members(argument)
        merged |= {str(key): value for key, value in found.items()}
    # A later argument can take a key away from an earlier collection, but not make an unknown one known.
    whole = [maybe([argument]) if argument.parts is not None else argument for argument in unknown]
    result = collection(merged, blend(whole) if unknown else None)
    return replace(result, container=Container.MAP) if all(map(flows.may_be_map, given)) else result


def _concat(arguments: list[Flow]) -> Flow | None:
    lists = [_ordered_items(argument) for argument in arguments]
    if None in lists:
        return None if all(map(flows.worked_out, arguments)) else flows.jumble(arguments)
    joined = collection([item for found in lists for item in found or ()])
    # Lists are given one type, and tuples are not. Only a tuple that was written out is known to be one.
    return joined if len(arguments) == 1 else flows.loosened(joined)


def _flatten(arguments: list[Flow]) -> Flow | None:
    if flows.worked_out(arguments[0]) and not flows.is_list(arguments[0]):
        return None
    flat = [flow for flow in walk(arguments) if not flows.is_list(flow)]
    return collection(flat) if all(map(flows.worked_out, flat)) else flows.jumble(arguments)


def _to_list(arguments: list[Flow]) -> Flow | None:
    if (found := items(arguments[0])) is not None:
        return as_list(unified_members(found))
    return None if flows.worked_out(arguments[0]) else flows.jumble(arguments)


def _to_set(arguments: list[Flow]) -> Flow | None:
    if (found := items(arguments[0])) is not None:
        return as_set(unified_members(found))
    return None if flows.worked_out(arguments[0]) else replace(arguments[0], holds_set=True)


def _to_map(arguments: list[Flow]) -> Flow | None:
    if (found := _entries(arguments[0])) is None:
        return None if flows.worked_out(arguments[0]) else flows.loosened(arguments[0])
    converted = dict(zip(found, unified_members(list(found.values())), strict=True))
    return replace(collection(converted), container=Container.MAP)


def _keys(arguments: list[Flow]) -> Flow | None:
    found = _entries(arguments[0])
    return None if found is None else collection([Flow(key) for key in found])


def _values(arguments: list[Flow]) -> Flow | None:
    if (found := _entries(arguments[0])) is not None:
        return collection(list(found.values()))
    # The plan's time may be in a key.
    return None if flows.worked_out(arguments[0]) else flows.jumble([flows.cut_down(arguments[0])])


def _slice(arguments: list[Flow]) -> Flow | None:
    match _ordered_items(arguments[0]), [argument.value for argument in arguments[1:]]:
        case list(found), [int(start), int(end)] if 0 <= start <= end <= len(found):
            return collection(found[start:end])
    return None


def _zipmap(arguments: list[Flow]) -> Flow | None:
    keys, values = items(arguments[0]), _ordered_items(arguments[-1])
    if keys is None or values is None or len(keys) != len(values):
        return None
    if not all(isinstance(key.value, str) for key in keys):
        return None
    zipped = collection({str(key.value): value for key, value in zip(keys, values, strict=True)})
    return replace(zipped, container=Container.MAP)


def _first_filled(arguments: list[Flow]) -> Flow | None:
    if any(flows.worked_out(argument) and _ordered_items(argument) is None for argument in arguments):
        return None
    first = next((argument for argument in arguments if flows.size(argument) != 0), None)
    return first if first and flows.size(first) else None


def _one(arguments: list[Flow]) -> Flow | None:
    found = items(arguments[0])
    return None if found is None or len(found) > 1 else next(iter(found), Flow(None))


def _length(arguments: list[Flow]) -> Flow | None:
    length = flows.size(arguments[0])
    return None if length is None else Flow(length)


def _format_list(arguments: list[Flow]) -> Flow | None:
    """Beside an empty list, the other arguments are not used."""
    if all(each.scalar or flows.size(each) or flows.never_known(each) for each in arguments):
        return flows.jumble([flows.cut_down(argument) for argument in arguments])
    return None


RULES: dict[str, Rule] = {
    "coalescelist": _first_filled,
    "concat": _concat,
    "element": _element,
    "flatten": _flatten,
    "formatlist": _format_list,
    "keys": _keys,
    "length": _length,
    "lookup": _lookup,
    "merge": _merge,
    "one": _one,
    "slice": _slice,
    "sort": flows.jumble,  # Its length is known even when its members are not.
    "tolist": _to_list,
    "tomap": _to_map,
    "toset": _to_set,
    "values": _values,
    "zipmap": _zipmap,
}
