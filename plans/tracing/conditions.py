"""Functions and operators that compare, test and choose. Each gives None if it cannot say."""

from functools import partial

from tfwatch.plans.tracing import flows, folding
from tfwatch.plans.tracing.containers import Rule, items
from tfwatch.plans.tracing.flows import Flow, blend, collection, maybe, never_null
from tfwatch.plans.tracing.unification import unified


def _equal(left: Flow, right: Flow) -> bool | None:
    if (left.value is None and never_null(right)) or (right.value is None and never_null(left)):
        return False
    comparable = left.scalar and type(left.value) is type(right.value)
    if not comparable or isinstance(left.value, float):  # Terraform's fractions are finer than Python's.
        return None
    if left.value != right.value:
        return False
    return None if left.loose or right.loose else True


def _comparison(arguments: list[Flow], *, wanted: bool) -> Flow | None:
    equal = _equal(arguments[0], arguments[-1])
    return None if equal is None else Flow(equal == wanted)


def _logic(arguments: list[Flow], *, decisive: bool) -> Flow | None:
    undecided = [argument for argument in arguments if argument.truth is None]
    if any(map(flows.worked_out, undecided)):  # It is no boolean at all.
        return None
    if any(argument.truth is decisive for argument in arguments):
        return Flow(decisive)
    if not undecided:
        return Flow(not decisive)
    return undecided[0] if len(undecided) == 1 else None


def _not(arguments: list[Flow]) -> Flow | None:
    truth = arguments[0].truth
    return None if truth is None else Flow(not truth)


def _quantifier(arguments: list[Flow], *, decisive: bool) -> Flow | None:
    found = items(arguments[0])
    return None if found is None else _logic(found, decisive=decisive)


def _contains(arguments: list[Flow]) -> Flow | None:
    if (found := items(arguments[0])) is None or arguments[-1].value is None:
        return None
    answers = {_equal(member, arguments[-1]) for member in found}
    if True in answers:
        return Flow(True)
    return None if None in answers else Flow(False)


def _coalesce(arguments: list[Flow]) -> Flow | None:
    """It stops at an unknown argument, so the first one's origins always count."""
    candidates = [argument for argument in arguments if argument.value not in (None, "")]
    if not candidates:
        return None
    first, *fallbacks = candidates
    if not fallbacks or first.planned or never_null(first):
        return unified(first, arguments)
    return blend([first, maybe(fallbacks)])


def _regex(arguments: list[Flow]) -> Flow | None:
    if (found := folding.matches([argument.value for argument in arguments])) is None:
        return None
    if not found:
        return flows.ABSENT
    groups = found[0].groups()
    return blend(arguments, list(groups) if groups else found[0].group())


def _regex_all(arguments: list[Flow]) -> Flow | None:
    found = folding.matches([argument.value for argument in arguments])
    if found is None or not all(match.group() for match in found):  # Go counts empty matches differently.
        return None
    return collection([Flow() for _ in found])


RULES: dict[str, Rule] = {
    "==": partial(_comparison, wanted=True),
    "!=": partial(_comparison, wanted=False),
    "&&": partial(_logic, decisive=False),
    "||": partial(_logic, decisive=True),
    "!": _not,
    "alltrue": partial(_quantifier, decisive=False),
    "anytrue": partial(_quantifier, decisive=True),
    "coalesce": _coalesce,
    "contains": _contains,
    "regex": _regex,
    "regexall": _regex_all,
}
