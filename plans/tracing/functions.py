"""What Terraform's functions and operators do to a value's origins. One not listed may drop any of them."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace

from tfwatch.plans.tracing import flows, folding
from tfwatch.plans.tracing.flows import UNDECIDED, Flow, Kind, Origin, blend, collection, maybe, members
from tfwatch.plans.values import Value

UNKNOWN_UNTIL_APPLY = ("timestamp", "uuid", "bcrypt")
PLAN_TIME = "plantimestamp"  # Known, and new in every plan.
VOLATILE = (*UNKNOWN_UNTIL_APPLY, PLAN_TIME)

# These take no longer for a large collection than for a small one.
_CHEAP = ("lookup", "element", "length", "try", "coalesce", "==", "!=")

# These fall back on a later argument.
CHOOSING = ("try", "coalesce", "coalescelist", "lookup")

# The whole result is unknown if any part of any argument is.
_STRICT = frozenset(
    """
    + - * / % < > <= >= ! abs base64decode base64encode base64gzip base64sha256 base64sha512 basename ceil
    chomp cidrhost cidrnetmask cidrsubnet compact dirname distinct floor format formatdate indent join
    jsondecode jsonencode log lower max md5 min parseint pow regex regexall replace sha1 sha256 sha512 signum
    sort split strrev substr sum textencodebase64 timeadd timecmp title tobool tonumber tostring trim
    trimprefix trimspace trimsuffix upper urlencode uuidv5 yamldecode yamlencode
    """.split()  # noqa: SIM905
)

# A different argument gives a different result, so a time that goes in is not cut down to a day or an hour.
_LOSSLESS = frozenset(
    """
    base64encode base64gzip base64sha256 base64sha512 chomp indent join jsonencode lower md5 sha1 sha256
    sha512 timeadd tostring trimspace upper urlencode uuidv5 yamlencode
    """.split()  # noqa: SIM905
)


def visits_members(name: str) -> bool:
    return name in _RULES and name not in _CHEAP


def call(name: str, arguments: list[Flow]) -> Flow:
    if name not in ("try", "can") and any(argument.absent for argument in arguments):
        return flows.ABSENT
    if name in _RULES and arguments and (result := _RULES[name](arguments)):
        return result
    flow = blend(arguments) if name in _STRICT else maybe(arguments)
    if not _lossless(name, arguments):
        flow = replace(flow, inner=tuple(map(_cut_down, flow.inner)))
    value = folding.result(name, [argument.value for argument in arguments])
    return flow if value is UNDECIDED else replace(flow, value=value, fallible=False)


def _lossless(name: str, arguments: list[Flow]) -> bool:
    if name == "formatdate" and arguments and isinstance(layout := arguments[0].value, str):
        return "s" in re.sub("'[^']*'", "", layout)
    return name in _LOSSLESS


def _cut_down(origin: Origin) -> Origin:
    """A part of the plan's time may hold still for a year. A part of an unknown value is still unknown."""
    return origin._replace(must=False) if origin.name == PLAN_TIME else origin


def _never_null(flow: Flow) -> bool:
    volatile = any(origin.kind is Kind.FUNCTION and origin.must for origin in flow.inner)
    return volatile or flow.parts is not None or flow.value not in (None, UNDECIDED)


def _equal(left: Flow, right: Flow) -> bool | None:
    if (left.value is None and _never_null(right)) or (right.value is None and _never_null(left)):
        return False
    # Different types are left open, since a declared type may have converted one side.
    return left.value == right.value if left.scalar and type(left.value) is type(right.value) else None


def _comparison(arguments: list[Flow], *, wanted: bool) -> Flow | None:
    equal = _equal(arguments[0], arguments[-1])
    return None if equal is None else Flow(equal == wanted)


def _logic(arguments: list[Flow], *, decisive: bool) -> Flow | None:
    if any(argument.truth is decisive for argument in arguments):
        return Flow(decisive)
    undecided = [argument for argument in arguments if argument.truth is None]
    return None if len(undecided) > 1 else undecided[0] if undecided else Flow(not decisive)


def _first(candidates: list[Flow]) -> Flow | None:
    """`try` and `coalesce` stop at an unknown argument, so the first one's origins always count."""
    if not candidates:
        return None
    first = candidates[0]
    if len(candidates) == 1 or first.planned or first.value is None or _never_null(first):
        return first
    return blend([first, maybe(candidates[1:])])


def _try(arguments: list[Flow]) -> Flow | None:
    candidates = [flow for flow in arguments if not flow.absent]
    if len(candidates) > 1 and candidates[0].fallible:
        return maybe(candidates)
    first = _first(candidates)
    # One unknown member makes the whole result unknown.
    partly_unknown = first and any(origin.unknown and origin.must for origin in first.inner)
    return blend([first]) if first and partly_unknown and first.parts is not None else first


def _lookup(arguments: list[Flow]) -> Flow | None:
    if len(arguments) < 2 or (key := flows.as_key(arguments[1])) is None:
        return None
    found = flows.select(arguments[0], key)
    if found.absent:
        return arguments[-1] if len(arguments) == 3 else None
    certain = flows.size(arguments[0]) is not None or _never_null(found)
    return found if certain else blend([found, maybe(arguments[2:])])


def _element(arguments: list[Flow]) -> Flow | None:
    index, length = arguments[-1].value, flows.size(arguments[0])
    return flows.select(arguments[0], index % length) if isinstance(index, int) and length else None


def _merge(arguments: list[Flow]) -> Flow:
    merged: dict[str, Flow] = {}
    unknown: list[Flow] = []
    for argument in arguments:
        if (found := members(argument)) is None and argument.value is not None:
            merged = {key: maybe([value, argument]) for key, value in merged.items()}
            unknown.append(argument)
            found = {key: flows.select(argument, key) for key in _certain_keys(argument)}
        merged |= {str(key): value for key, value in (found or {}).items()}
    # A later argument can take a key away from an earlier collection, but not make an unknown one known.
    whole = [maybe([argument]) if argument.parts is not None else argument for argument in unknown]
    return collection(merged, blend(whole) if unknown else None)


def _certain_keys(flow: Flow) -> list[str]:
    return list(flow.parts) if isinstance(flow.parts, dict) else []


def _concat(arguments: list[Flow]) -> Flow:
    lists = [members(argument) for argument in arguments]
    if None in lists:
        return flows.jumble(arguments)
    return collection([item for items in lists for item in (items or {}).values()])


def _flatten(arguments: list[Flow]) -> Flow:
    flat: list[Flow] = []
    stack = [arguments[0]]
    for _ in range(100_000):
        if not stack:
            return collection(flat)
        flow = stack.pop()
        if flows.is_list(flow):
            stack += reversed((members(flow) or {}).values())
        elif flow.scalar or flows.size(flow) is not None:
            flat.append(flow)
        else:
            break
    return flows.jumble(arguments)


def to_set(flow: Flow) -> Flow:
    """A set of strings is kept as a map, since loops give each member as its own key."""
    found = members(flow)
    if found is None or not flows.is_list(flow):
        return flow
    if all(isinstance(member.value, str) for member in found.values()):
        return collection({str(member.value): member for member in found.values()})
    return flows.jumble([flow]) if len(found) > 1 else flow


def _listing(flow: Flow, *, keys: bool) -> Flow | None:
    if (found := members(flow)) is None:
        return None if keys else flows.jumble([flow])
    return collection([Flow(key) for key in found] if keys else list(found.values()))


def _slice(arguments: list[Flow]) -> Flow | None:
    match members(arguments[0]), [argument.value for argument in arguments[1:]]:
        case dict(found), [int(start), int(end)]:
            return collection(list(found.values())[start:end])
    return None


def _zipmap(arguments: list[Flow]) -> Flow | None:
    keys, values = members(arguments[0]), members(arguments[-1])
    if keys is None or values is None or not all(isinstance(key.value, str) for key in keys.values()):
        return None
    return collection({str(k.value): v for k, v in zip(keys.values(), values.values(), strict=False)})


def _first_filled(arguments: list[Flow]) -> Flow | None:
    first = next((argument for argument in arguments if flows.size(argument) != 0), None)
    return first if first and flows.size(first) else None


def _quantifier(arguments: list[Flow], *, decisive: bool) -> Flow | None:
    found = members(arguments[0])
    return None if found is None else _logic(list(found.values()), decisive=decisive)


def _contains(arguments: list[Flow]) -> Flow | None:
    if (found := members(arguments[0])) is None:
        return None
    answers = {_equal(member, arguments[-1]) for member in found.values()}
    return Flow(True) if True in answers else None if None in answers else Flow(False)


def _can(arguments: list[Flow]) -> Flow | None:
    if arguments[0].absent:
        return Flow(False)
    return None if arguments[0].value is UNDECIDED else Flow(True)


def _matches(arguments: list[Flow]) -> list[Value] | None:
    match [argument.value for argument in arguments]:
        case [str(pattern), str(text)]:
            return folding.matches(pattern, text)
    return None


def _regex(arguments: list[Flow]) -> Flow | None:
    if (found := _matches(arguments)) is None:
        return None
    if not found:
        return flows.ABSENT
    grouped = "(" in str(arguments[0].value) and not isinstance(found[0], list)
    return blend(arguments, found[:1] if grouped else found[0])


def _one(arguments: list[Flow]) -> Flow | None:
    found = members(arguments[0])
    return None if found is None else next(iter(found.values()), Flow(None))


_RULES: dict[str, Callable[[list[Flow]], Flow | None]] = {
    "==": lambda arguments: _comparison(arguments, wanted=True),
    "!=": lambda arguments: _comparison(arguments, wanted=False),
    "&&": lambda arguments: _logic(arguments, decisive=False),
    "||": lambda arguments: _logic(arguments, decisive=True),
    "!": lambda arguments: None if arguments[0].truth is None else Flow(not arguments[0].truth),
    "alltrue": lambda arguments: _quantifier(arguments, decisive=False),
    "anytrue": lambda arguments: _quantifier(arguments, decisive=True),
    "can": _can,
    "coalesce": lambda arguments: _first([flow for flow in arguments if flow.value not in (None, "")]),
    "coalescelist": _first_filled,
    "concat": _concat,
    "contains": _contains,
    "element": _element,
    "flatten": _flatten,
    "formatlist": flows.jumble,
    "keys": lambda arguments: _listing(arguments[0], keys=True),
    "length": lambda arguments: None if (length := flows.size(arguments[0])) is None else Flow(length),
    "lookup": _lookup,
    "merge": _merge,
    "nonsensitive": operator.itemgetter(0),
    "one": _one,
    "regex": _regex,
    "regexall": lambda arguments: (
        None if (found := _matches(arguments)) is None else collection([Flow() for _ in found])
    ),
    "sensitive": operator.itemgetter(0),
    "slice": _slice,
    "tolist": lambda arguments: _listing(arguments[0], keys=False),
    "tomap": operator.itemgetter(0),
    "toset": lambda arguments: to_set(arguments[0]),
    "try": _try,
    "values": lambda arguments: _listing(arguments[0], keys=False),
    "zipmap": _zipmap,
}
