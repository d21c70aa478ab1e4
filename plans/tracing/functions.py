"""What Terraform's functions and operators do to a value's origins. One not listed may drop any of them."""

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from tfwatch.plans.tracing import conditions, containers, flows, folding, literals
from tfwatch.plans.tracing.flows import UNDECIDED, Flow, Kind, blend, maybe, members

__all__ = ["RULES", "UNKNOWN_UNTIL_APPLY", "VOLATILE", "call", "visits_members"]

UNKNOWN_UNTIL_APPLY = ("timestamp", "uuid", "bcrypt")
VOLATILE = (*UNKNOWN_UNTIL_APPLY, "plantimestamp")

RULES: dict[str, containers.Rule] = {
    **conditions.RULES,
    **containers.RULES,
    "nonsensitive": operator.itemgetter(0),
    "sensitive": operator.itemgetter(0),
}

# These take no longer for a large collection than for a small one.
_CHEAP = ("lookup", "element", "length", "==", "!=")

# These fall back on a later argument.
_CHOOSING = ("coalesce", "coalescelist", "lookup")

_NEVER_FAIL = ("==", "!=", "jsonencode", "sensitive")
_TAKE_LISTS = ("compact", "distinct", "join", "sum")
_MAKE_SETS = ("fileset", "setintersection", "setproduct", "setsubtract", "setunion")

# The whole result is unknown if any part of any argument is.
_STRICT = frozenset(
    """
    + - * / % < > <= >= ! abs base64decode base64encode base64gzip base64sha256 base64sha512 basename ceil
    chomp cidrhost cidrnetmask cidrsubnet compact dirname distinct floor format formatdate indent join
    jsondecode jsonencode log lower max md5 min parseint pow regex regexall replace sha1 sha256 sha512 signum
    split strrev substr sum textencodebase64 timeadd timecmp title tobool tonumber tostring trim
    trimprefix trimspace trimsuffix upper urlencode uuidv5 yamldecode yamlencode
    """.split()  # noqa: SIM905
)

# The argument that never gives the same result twice, so that a time in it is not cut down to a day or an
# hour. Any other may not be used at all, like the separator for a list of one.
_LOSSLESS = {"indent": 1, "join": 1, "uuidv5": 1} | dict.fromkeys(
    """
    base64encode base64gzip base64sha256 base64sha512 chomp jsonencode lower md5 sha1 sha256 sha512 timeadd
    tostring trimspace upper urlencode yamlencode
    """.split(),  # noqa: SIM905
    0,
)


class Result(NamedTuple):
    flow: Flow
    may_fail: bool


def visits_members(name: str) -> bool:
    return name in RULES and name not in _CHEAP


def call(name: str, arguments: list[Flow]) -> Result:
    if any(argument.absent for argument in arguments):
        # Newer engines overlook an error on the side that does not matter.
        flow, may_fail = maybe(arguments) if name in ("&&", "||") else flows.ABSENT, True
    elif name in RULES and arguments and (ruled := RULES[name](arguments)):
        flow, may_fail = ruled, not _rule_is_certain(name, arguments, ruled)
    else:
        flow = _opaque(name, arguments)
        may_fail = flow.value is UNDECIDED and not _waits_for_the_apply(name, arguments, flow)
    if name in _CHOOSING or all(origin.kind is Kind.INPUT for origin in flow.inner):
        flow = flows.chosen(flow, arguments)
    return Result(flow, may_fail and name not in _NEVER_FAIL)


def _opaque(name: str, arguments: list[Flow]) -> Flow:
    """The result of a function that is not followed into the parts of its arguments."""
    lossless = _lossless_argument(name, arguments)
    used = [each if position == lossless else flows.cut_down(each) for position, each in enumerate(arguments)]
    value = folding.result(name, [argument.value for argument in arguments])
    if name in _STRICT:
        return replace(blend(used, value), holds_set=False)
    flow = maybe(used)
    return replace(flow, value=value, holds_set=flow.holds_set or name in _MAKE_SETS or "::" in name)


def _lossless_argument(name: str, arguments: list[Flow]) -> int | None:
    if name == "formatdate" and arguments and isinstance(layout := arguments[0].value, str):
        shows_seconds = "s" in re.sub("'[^']*'", "", layout)
        return 1 if shows_seconds else None
    return _LOSSLESS.get(name)


def _rule_is_certain(name: str, arguments: list[Flow], result: Flow) -> bool:
    """A rule checks what it can see, but not whether members can be given one type."""
    match name:
        case "coalesce":
            return _of_one_type(arguments)
        case "tolist" | "toset" | "tomap":
            found = members(arguments[0])
            return found is not None and _of_one_type(found.values())
        case "lookup" if flows.may_be_map(arguments[0]) and arguments[-1].value is not None:
            return False
    return result.rest is None and all(flows.worked_out(each) or each.planned for each in arguments)


def _of_one_type(primitives: Iterable[Flow]) -> bool:
    """A null has a type too, which is not known here."""
    types = {type(flow.value) for flow in primitives}
    return len(types) <= 1 and types <= {str, int, bool}


def _waits_for_the_apply(name: str, arguments: list[Flow], result: Flow) -> bool:
    """A function is not called on an unknown value, though a null or a wrong type is still refused."""
    acceptable = all(map(literals.is_text, arguments))
    return acceptable and name not in _TAKE_LISTS and flows.never_known(result)
