"""Which commits have left their mark on the stored state.

One has if the state holds a value that it asked for, and that no older revision can have asked for. So a
revert shows nothing, and neither does writing out what the provider would have chosen anyway.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from tfwatch.plans.model import Change, Plan
from tfwatch.plans.revisions.asked import Asked, digest, gives, narrow, paths
from tfwatch.plans.revisions.tracer import Reply, RevisionTracer
from tfwatch.plans.tracing.budget import ExhaustedError
from tfwatch.plans.values import Value, ValuePath, at
from tfwatch.watch.history.periods import Period, Revisions

ENOUGH = 2
MAX_RESOURCES = 2_000


class AppliedCommits:
    """Commits are known by their age in the walk."""

    def __init__(self, revisions: Revisions, plan: Plan) -> None:
        self._revisions = revisions
        self._drift = {change.address: change for change in plan.drift if not change.deposed}
        self._own: dict[str, set[int]] = {}
        self._unread = iter(_spread(plan)[:MAX_RESOURCES])
        self._shown_by: dict[int, set[str]] = {}

    def stored(self, change: Change) -> Value:
        """As the state holds it. What the refresh found was not put there by an apply."""
        return self._drift.get(change.address, change).before

    def own(self, change: Change, since: int) -> int | None:
        """The newest commit after `since` whose edit of this resource is in the state."""
        return min((age for age in self._marks(change) if age < since), default=None) if since else None

    def others(self, change: Change, since: int) -> int:
        """How many commits after `since` have an edit of another resource in the state, up to `ENOUGH`."""

        def count() -> int:
            return sum(age < since and by != {change.address} for age, by in self._shown_by.items())

        found = count()
        while found < min(ENOUGH, since) and (other := next(self._unread, None)):
            found = count() if self._marks(other) else found
        return min(found, ENOUGH)

    def _marks(self, change: Change) -> set[int]:
        if change.address not in self._own:
            ages = self._own[change.address] = set()
            self._revisions.given.budget.renew()
            with suppress(ExhaustedError):
                ages |= set(self._first_asked(change))
            for age in ages:
                self._shown_by.setdefault(age, set()).add(change.address)
        return self._own[change.address]

    def _first_asked(self, change: Change) -> Iterator[int]:
        stored, stages = self.stored(change), self._revisions.walk.stages
        if not isinstance(stored, dict):
            return
        lifetime = self._existing(lambda tracer: tracer.arguments(change, ()))
        if len({digest(period.answer.versions) for period in lifetime}) != 1:
            return  # Another version of its module may have asked for anything.
        if stages[lifetime[0].age].edit and not change.imported:
            yield lifetime[0].age  # The commit that added it.
        then, now = (self._revisions.at(age).arguments(change, stored).asked for age in (lifetime[0].age, 0))
        edited = [name for name in stored if digest(narrow(then, (name,))) != digest(narrow(now, (name,)))]
        if not edited:
            return
        periods = self._existing(lambda tracer: tracer.arguments(change, edited))
        for path in {path for period in periods[1:] for path in paths(period.answer.asked)}:
            first = _first_to_give(periods, path, stored)
            if first and stages[first.age].edit:
                yield first.age

    def _existing(self, ask: Callable[[RevisionTracer], Reply]) -> list[Period]:
        """Oldest first."""
        periods = list(self._revisions.periods(ask))
        return [period for period in reversed(periods) if period.answer.may_exist(periods[0].answer)]


def _first_to_give(oldest_first: list[Period], path: ValuePath, stored: Value) -> Period | None:
    held = at(stored, path)
    for period in oldest_first:
        asked = narrow(period.answer.asked, path)
        if asked is None and _is_key_of_map(period.answer.asked, path, stored):
            continue
        if (answer := gives(asked, held)) is not False:
            return period if answer and asked is not None else None
    return None


def _is_key_of_map(arguments: Asked, path: ValuePath, stored: Value) -> bool:
    """No provider fills in a key of a map of strings, such as tags."""
    whole = at(stored, path[:1])
    is_map = isinstance(whole, dict) and all(isinstance(member, str) for member in whole.values())
    return is_map and len(path) == 2 and isinstance(narrow(arguments, path[:1]), dict | None)


def _spread(plan: Plan) -> list[Change]:
    """Managed resources, with every block's first instance ahead of any block's second."""
    seen: dict[tuple[str, str], int] = {}
    ranked = []
    for change in plan.resources:
        if change.mode == "managed" and not change.deposed:
            seen[change.type, change.name] = rank = seen.get((change.type, change.name), 0) + 1
            ranked.append((rank, change))
    return [change for _, change in sorted(ranked, key=lambda pair: pair[0])]
