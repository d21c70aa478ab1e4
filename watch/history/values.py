"""One value's history, from the revisions of a walk."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tfwatch.config.errors import Stopped
from tfwatch.config.stop import Stop
from tfwatch.plans.addresses import without_keys
from tfwatch.plans.history import Lacking, ValueHistory
from tfwatch.plans.model import Change
from tfwatch.plans.revisions.asked import Input, digest
from tfwatch.plans.revisions.moves import Instance
from tfwatch.plans.revisions.tracer import Reply
from tfwatch.plans.tracing.budget import ExhaustedError
from tfwatch.plans.values import Value, ValuePath, at, is_empty, leaves, marks, mask_at
from tfwatch.watch.history.applied import AppliedCommits
from tfwatch.watch.history.periods import Revisions
from tfwatch.watch.history.planned import Planned, Subject
from tfwatch.watch.history.walk import Walk


class LastEdit(NamedTuple):
    """Where in the walk a value became what is committed today."""

    age: int | None
    added: bool = False
    lacking: Lacking | None = None


class Historian:
    def __init__(self, walk: Walk, planned: Planned, stop: Stop | None) -> None:
        self._walk, self._planned, self._stop = walk, planned, stop
        self._revisions = Revisions(walk, planned.given(outside_values=True))
        self._applied = AppliedCommits(Revisions(walk, planned.given(outside_values=False)), planned.plan)
        self._imports = {block for stage in walk.stages for block in stage.revision.declared[""].imports}

    def last_edit(self, subject: Subject) -> LastEdit:
        if self._stop and self._stop.is_set():
            raise Stopped
        self._revisions.given.budget.renew()
        try:
            return self._last_edit(subject, subject.answer) if subject.answer else LastEdit(None)
        except ExhaustedError:
            return LastEdit(None, lacking=Lacking.WALK_LIMIT)

    def history(self, subject: Subject, last: LastEdit) -> ValueHistory:
        if self._planned.is_generated(subject):  # Any edit that was found may not be the last.
            return ValueHistory(lacking=Lacking.OUTSIDE_INPUT)
        change, stages = subject.change, self._walk.stages
        lacking = self._lacking(subject, last)
        if last.age is None:
            return ValueHistory(lacking=lacking)
        edit = stages[last.age].edit
        own = self._applied.own(change, last.age)
        then = stages[last.age].revision.providers.get(change.provider_name)
        now = self._planned.revision.providers.get(change.provider_name)
        return ValueHistory(
            edit=edit,
            since_added=last.added and bool(subject.path),
            lacking=lacking,
            later_own_edit=None if own is None else stages[own].edit,
            later_other_edits=self._applied.others(change, last.age),
            provider_then=then if edit and now and then != now else None,
        )

    def _last_edit(self, subject: Subject, planned: Reply) -> LastEdit:
        periods = self._revisions.periods(lambda tracer: tracer.value(subject.change, subject.path))
        committed, age = next(periods)
        lacking = None if _identity(committed) == _identity(planned) else Lacking.UNCOMMITTED
        asked = _identity(committed)
        for answer, older in periods:
            if _identity(answer) != asked:
                # A block that was removed and put back may have left the state as it was.
                earlier = chain([answer], (period.answer for period in periods))
                added = not any(each.may_exist(committed) for each in earlier)
                doubtful = added and self._walk.stages[age].skips
                return LastEdit(age, added, lacking or (Lacking.UNREAD_SOURCE if doubtful else None))
            age = older
        if not self._walk.stages[-1].revision.declared[""].texts:
            # The root module's whole past is known, and never had it. It got into the state some other way.
            return LastEdit(None, lacking=lacking or Lacking.OUTSIDE_INPUT)
        return LastEdit(age, lacking=lacking or self._walk.end)

    def _lacking(self, subject: Subject, last: LastEdit) -> Lacking | None:
        change, path = subject.change, subject.path
        if last.lacking is Lacking.UNCOMMITTED:
            return Lacking.UNCOMMITTED
        if _mask_changes(change, path):
            return Lacking.CHANGED_MASK
        if change.imported or self._was_imported(change):
            return Lacking.IMPORT_BLOCK
        if _is_not_from_source(subject, last):
            return Lacking.OUTSIDE_INPUT
        stored = at(self._applied.stored(change), path[:1]) if path else None
        unexplained = [each.lacking for each in subject.inputs if not _holds(stored, each)]
        return min(unexplained, default=last.lacking)

    def _was_imported(self, change: Change) -> bool:
        earlier = self._walk.stages[-1].moves.earlier(Instance.planned(change))
        return any(without_keys(instance.address) in self._imports for instance in earlier)


def _identity(answer: Reply) -> tuple[bool, str]:
    return answer.exists, digest([answer.asked, *answer.versions])


def _is_not_from_source(subject: Subject, last: LastEdit) -> bool:
    """A taint or `-replace`, or a value that the provider chooses since the source has never set it."""
    change, path = subject.change, subject.path
    if not path:
        return change.action_reason in ("replace_because_tainted", "replace_by_request")
    never_set = last.added and subject.answer is not None and subject.answer.asked is None
    return never_set and (marks(change.unknown, path) or not is_empty(at(change.after, path)))


def _mask_changes(change: Change, path: ValuePath) -> bool:
    if change.action != "update" and not (path and change.action == "replace"):
        return False
    before, after = (set(_marked(mask_at(mask, path))) for mask in change.masks)
    return before != after


def _marked(mask: Value, path: ValuePath = ()) -> Iterator[ValuePath]:
    if mask is True:
        yield path
    elif isinstance(mask, dict | list):
        for step, part in mask.items() if isinstance(mask, dict) else enumerate(mask):
            yield from _marked(part, (*path, step))


def _holds(stored: Value, given: Input) -> bool:
    """If the state has what another resource gives today, then that is not what changed."""
    if given.text is None:
        return False
    whole = re.compile(rf"(?<![\w.-]){re.escape(given.text)}(?![\w.-])")
    return any(isinstance(leaf, str) and whole.search(leaf) for leaf in leaves(stored))
