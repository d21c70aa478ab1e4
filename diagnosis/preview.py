"""Judge a plan as a run would and record nothing, with each difference sorted into phantom and real."""

from collections.abc import Collection, Iterator
from datetime import datetime

from tfwatch.diagnosis.blame import Blamed, blamed_on_its_twin, changes_at
from tfwatch.diagnosis.case import Reason
from tfwatch.diagnosis.causes import SIGNS
from tfwatch.diagnosis.comparison import includes, same
from tfwatch.diagnosis.context import Memory, PlanContext, key_of
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.judgement import JudgedValue, Judgement, judge_all
from tfwatch.diagnosis.model import Cause, Key, Verdict
from tfwatch.diagnosis.redaction import Redactor
from tfwatch.diagnosis.reported import known_issue
from tfwatch.diagnosis.secrets import holds_a_credential, looks_random, secret_name
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.values import (
    MERGED,
    Step,
    Value,
    ValuePath,
    at,
    child,
    is_empty,
    leaves,
    marks,
    mask_at,
    overlap,
)

# With these causes a part of a value is at fault, and the rest of it may hold a real change.
_PARTLY = (Cause.VOLATILE_VALUE, Cause.DEFERRED_READ)


def may_be_silenced(verdict: Verdict | None, cause: Cause | None, *, drifted: bool) -> bool:
    """A cascade may not: it ends with its root. With no sign, `suspected` looks real and has lingered."""
    return verdict in (Verdict.PHANTOM, Verdict.SUSPECTED) and cause in SIGNS and not drifted


def is_real(judged: JudgedValue) -> bool:
    """Or may well be: only a sign or a proof, here or upstream, says otherwise."""
    reason = judged.reason
    follows_one = reason.cause is Cause.CASCADE and reason.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED)
    return not (follows_one or may_be_silenced(reason.verdict, reason.cause, drifted=judged.drifted))


class Preview:
    def __init__(
        self, capture: Capture, memory: Memory, *, at: datetime, fingerprinter: Fingerprinter, recurrence: int
    ) -> None:
        self.context = PlanContext(
            capture=capture, remembered=memory, at=at, fingerprint=fingerprinter, recurrence=recurrence
        )
        self.judgements: dict[Key, Judgement] = judge_all(self.context)
        self.changes = {key: judgement.case.change for key, judgement in self.judgements.items()}
        self._redactor = Redactor(self.context, show_values=False)

    def name(self, key: Key, path: ValuePath) -> str:
        return self._redactor.name(self.changes[key], Blamed(path))

    def is_secret(self, line: str) -> bool:
        return self.names_a_secret(line) or looks_random(line)

    def names_a_secret(self, line: str) -> bool:
        """Unlike `is_secret`, this lets an id or a digest through."""
        return secret_name(line) or holds_a_credential(line) or self.context.secrets.within(line)

    def holds_a_secret(self, key: Key, value: Blamed) -> bool:
        sides: Value = [value.before, value.after]
        unmarked = any(holds_a_credential(str(leaf)) for leaf in leaves(sides))
        return (
            unmarked
            or self._redactor.is_secret(self.changes[key], value)
            or self.context.secrets.within(sides)
        )

    def volatile_paths(self, key: Key) -> list[ValuePath]:
        """The values that may differ between any two plans."""
        judgement = self.judgements[key]
        values = (*judgement.answers, *judgement.riders)
        return [
            case.value.path for case, reason in values if case.value.path and self._is_new_each_time(reason)
        ]

    def _is_new_each_time(self, reason: Reason) -> bool:
        root = self.judgements.get(Key(reason.root)) if reason.root else None
        return (root.reason if root else reason).cause in (Cause.VOLATILE_VALUE, Cause.DECAYING_VALUE)

    def losing_to(self, key: Key) -> str | None:
        """Whatever has taken away something that this resource asks for."""
        for case, reason in self.judgements[key].answers:
            track, value = case.track, case.value
            issue = known_issue(case, reason)
            if issue and issue.is_sign and not track.rivals:  # The API itself has moved the value.
                continue
            # One value can be left to another writer, as to an autoscaler. A list's member is simply lost.
            is_a_fight = track.rivals or (track.drifted and isinstance(value.after, list))
            if is_a_fight and not _holds_all(value.before, value.after):
                return track.rivals[0] if track.rivals else "another writer"
        return None

    def phantom_paths(self, key: Key) -> list[ValuePath]:
        """What to ignore. A key that may be a secret is never written out, so its whole map stands for it."""
        paths = (self._redactor.path(self.changes[key], Blamed(path)) for path in self._phantom_parts(key))
        return list(dict.fromkeys(paths))

    def real_paths(self, key: Key, attributes: Collection[Step]) -> list[ValuePath]:
        """The differences within these attributes that a patch must leave in the plan."""
        change, phantom = self.changes[key], list(self._phantom_parts(key))
        blamed = [judged.case.value.path for judged in self.judgements[key].shown if is_real(judged)]
        resource = self.context.tracer.source.resource(change)
        ignored = resource.ignore_changes if resource else ()

        def is_kept(path: ValuePath) -> bool:
            if _within(path, ignored):  # A replacement shows even those.
                return False
            if self._follows_a_real_change(change, path):
                return True
            if marks(change.unknown, path) or _within(path, phantom):
                return False
            reset = change.action == "replace" and is_empty(at(change.after, path))
            return not reset or _within(path, blamed)

        return [path for name in attributes for path in _leaves_at(change, (name,)) if is_kept(path)]

    def _phantom_parts(self, key: Key) -> Iterator[ValuePath]:
        change = self.changes[key]
        for judged in self.judgements[key].answers:
            value, reason = judged.case.value, judged.reason
            if (
                value.path
                and not value.ignored
                and may_be_silenced(reason.verdict, reason.cause, drifted=judged.drifted)
            ):
                parts = _leaves_at(change, value.path) if reason.cause in _PARTLY else []
                yield from [part for part in parts if self._is_volatile(change, value, part)] or [value.path]
                yield from _twin(change, value.path)

    def _is_volatile(self, change: Change, value: Blamed, part: ValuePath) -> bool:
        origins = self.context.tracer.trace(change, part).origins
        return bool(origins) and marks(change.unknown, part) == value.unknown

    def _follows_a_real_change(self, change: Change, path: ValuePath) -> bool:
        for origin in self.context.tracer.trace(change, path).origins:
            upstream = self.context.changing(origin.name) if origin.kind is Kind.RESOURCE else None
            judgement = upstream and self.judgements.get(key_of(upstream))
            if upstream and judgement and changes_at(upstream, origin.path):
                answers = judgement.answers
                read = [judged for judged in answers if overlap(judged.case.value.path, origin.path)]
                if any(map(is_real, read or answers[:1])):
                    return True
        return False


def _twin(change: Change, path: ValuePath) -> Iterator[ValuePath]:
    """A default tag that differs from the state's shows in `tags` too, as one to remove."""
    if path[0] in MERGED:
        twin = (MERGED[str(path[0])][0], *path[1:])
        if blamed_on_its_twin(change, twin) and changes_at(change, twin):
            yield twin


def _holds_all(held: Value, asked: Value) -> bool:
    if isinstance(held, list) and isinstance(asked, list):
        return all(any(includes(member, wanted) for member in held) for wanted in asked)
    return is_empty(asked) or includes(held, asked)


def _within(path: ValuePath, others: Collection[ValuePath]) -> bool:
    return any(len(other) <= len(path) and overlap(other, path) for other in others)


def _leaves_at(change: Change, path: ValuePath) -> list[ValuePath]:
    sides = at(change.before, path), at(change.after, path)
    return list(_leaves(*sides, mask_at(change.unknown, path), path))


def _leaves(before: Value, after: Value, unknown: Value, path: ValuePath) -> Iterator[ValuePath]:
    """The smallest parts that differ. Unlike blame, this goes into every list."""
    if same(before, after) and not marks(unknown):
        return
    steps: list[Step] = []
    if unknown is not True and isinstance(before, dict) and isinstance(after, dict):
        steps += sorted({*before, *after, *(unknown if isinstance(unknown, dict) else ())})
    elif unknown is not True and isinstance(before, list) and isinstance(after, list):
        steps += range(max(len(before), len(after)))
    if not steps:
        yield path
    for step in steps:
        yield from _leaves(child(before, step), child(after, step), mask_at(unknown, (step,)), (*path, step))
