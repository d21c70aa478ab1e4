"""Judge every change of a plan, each after those that it depends on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from tfwatch.diagnosis import tracks
from tfwatch.diagnosis.blame import Blamed, blame, waiting
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes.cascade import Upstream, held_back
from tfwatch.diagnosis.context import Context, key_of
from tfwatch.diagnosis.memory import Proof, Track
from tfwatch.diagnosis.model import Cause, Key, Verdict, rank
from tfwatch.diagnosis.rivals import Rivals
from tfwatch.diagnosis.rules import judge
from tfwatch.plans.model import Change
from tfwatch.plans.values import is_empty


@dataclass(frozen=True)
class Judgement:
    """One change's values, worst first."""

    answers: list[tuple[Case, Reason]]
    root: str | None = None

    @property
    def case(self) -> Case:
        return self.answers[0][0]

    @property
    def reason(self) -> Reason:
        return self.answers[0][1]

    @property
    def values(self) -> list[Blamed]:
        return [case.value for case, _ in self.answers]

    @cached_property
    def unattributed(self) -> bool:
        """A phantom and a real value, in a replacement by an engine that does not say which forces it."""
        change, verdicts = self.case.change, {reason.verdict for _, reason in self.answers}
        return change.action == "replace" and not change.replace_paths and verdicts > {Verdict.PHANTOM}

    @property
    def verdict(self) -> Verdict:
        return Verdict.SUSPECTED if self.unattributed else self.reason.verdict

    @property
    def attributes(self) -> tuple[str, ...]:
        """Those behind the verdict, leaving out what the provider derives from the others."""
        values = [
            case.value
            for case, why in self.answers
            if why.verdict is self.reason.verdict or self.unattributed
        ]
        values = [value for value in values if not value.computed or is_empty(value.after)] or values
        return tuple(sorted({str(value.path[0]) for value in values if value.path}))

    def tracks(self) -> dict[str, Track]:
        return {
            tracks.identity(case.context, case.value): replace(
                case.track,
                proof=Proof(reason.cause, reason.evidence[0]) if reason.lasting else None,
                phantom=reason.verdict is Verdict.PHANTOM,
            )
            for case, reason in self.answers
        }


def judge_all(context: Context) -> dict[Key, Judgement]:
    changes = [
        c
        for c in context.resources.values()
        if c.action != "no-op" and (c.mode == "data") == (c.action == "read")
    ]
    values = {key_of(c): [waiting(context, c)] if c.mode == "data" else blame(context, c) for c in changes}
    rivals = Rivals(context)
    judged: dict[str, Upstream] = {}
    judgements = {}
    for key in _upstream_first(values):
        change = context.resources[key]
        cases = list(_cases(context, change, values[key], rivals))
        if change.mode == "data":
            if upstream := held_back(cases[0], judged):
                judged[key.address] = upstream
            continue
        answers = sorted(((case, judge(case, judged)) for case in cases), key=_worst_first)
        judgements[key] = judgement = Judgement(answers)
        if not key.deposed:
            verdicts = {case.value.path: reason.verdict for case, reason in answers}
            judged[key.address] = Upstream(change, judgement.verdict, judgement.reason.root, verdicts)
    return {
        key: Judgement(judgements[key].answers, _root(judgements[key], judged))
        for key in values
        if key in judgements
    }


def _root(judgement: Judgement, judged: Mapping[str, Upstream]) -> str | None:
    """A value that is catching up remembers a root, which may since have settled or become a cascade."""
    if (root := judgement.reason.root) is None:
        return None
    if root in judged:
        root = judged[root].root or root
    if root in judged:
        return None if judged[root].root else root
    # Only a change that needs no attention may point at a resource that no longer has one.
    return root if judgement.verdict is Verdict.PENDING else None


def _worst_first(answer: tuple[Case, Reason]) -> tuple[int, bool, bool]:
    """Among equals, a cause of the resource's own comes first: it would remain if the others were mended."""
    reason = answer[1]
    return rank(reason.verdict), reason.cause is Cause.CASCADE, reason.cause is Cause.CONFIG_CHANGE


def _cases(context: Context, change: Change, values: list[Blamed], rivals: Rivals) -> Iterator[Case]:
    since = tracks.since(context, change, values)
    remembered = context.open[was] if (was := context.was(change)) else None
    streak = remembered.streak + 1 if remembered and remembered.action == change.action else 1
    known = memory.values if (memory := context.memory(change)) else {}
    for value in values:
        last = known.get(tracks.identity(context, value))
        track = tracks.advance(context, value, last, since)
        track = replace(track, rivals=rivals.of(change, value) if track.drifted else ())
        yield Case(
            context=context, change=change, value=value, since=since, track=track, last=last, streak=streak
        )


def _upstream_first(values: Mapping[Key, list[Blamed]]) -> Iterator[Key]:
    """Depth first, without recursion. A cycle is broken where it is found."""
    seen = set()
    stack = [(key, False) for key in reversed(list(values))]
    while stack:
        key, ready = stack.pop()
        if ready:
            yield key
        elif key in values and key not in seen:
            seen.add(key)
            stack.append((key, True))
            stack += ((Key(origin.name), False) for value in values[key] for origin in value.origins)
