"""Judge every change of a plan, each after those that it depends on."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tfwatch.diagnosis import drifts
from tfwatch.diagnosis.blame import Blamed, blame, waiting
from tfwatch.diagnosis.case import Case, Reason, precedence
from tfwatch.diagnosis.causes.cascade import Upstream, held_back
from tfwatch.diagnosis.commits import with_history
from tfwatch.diagnosis.context import PlanContext, key_of
from tfwatch.diagnosis.interval import BetweenPlans, interval
from tfwatch.diagnosis.memory import Track
from tfwatch.diagnosis.model import REAL, Cause, Key, Verdict
from tfwatch.diagnosis.replans import with_replans
from tfwatch.diagnosis.riders import not_forcing, riders
from tfwatch.diagnosis.rivals import Rivals
from tfwatch.diagnosis.rules import judge
from tfwatch.diagnosis.sightings import last_track, sighting
from tfwatch.diagnosis.tracks import advance
from tfwatch.plans.model import Change
from tfwatch.plans.values import ValuePath, is_empty


class JudgedValue(NamedTuple):
    case: Case
    reason: Reason

    @property
    def drifted(self) -> bool:
        """Changed outside Terraform, unless that very value is a proven phantom, or it has only expired."""
        value, reason = self.case.value, self.reason
        expired = value.whole is not None and reason.cause is Cause.DECAYING_VALUE
        changed = self.case.track.drifted or value.changed_outside
        return changed and not expired and reason.verdict is not Verdict.PHANTOM


class Judgement(Struct, frozen=True):
    answers: tuple[JudgedValue, ...]  # One change's values. The first gives it its verdict.
    not_forcing: tuple[ValuePath, ...]  # What else a replacement changes.
    riders: tuple[JudgedValue, ...] = ()  # What else is asked for. They never give the verdict.
    root: str | None = None

    @property
    def case(self) -> Case:
        return self.answers[0].case

    @property
    def reason(self) -> Reason:
        return self.answers[0].reason

    @property
    def values(self) -> list[Blamed]:
        return [case.value for case, _ in self.answers]

    @property
    def unattributed(self) -> bool:
        """A phantom and a real value, in a replacement by an engine that does not say which forces it."""
        if len(self.answers) == 1 or self.case.change.action != "replace" or self.case.change.replace_paths:
            return False
        return {reason.verdict for _, reason in self.answers} > {Verdict.PHANTOM}

    @property
    def verdict(self) -> Verdict:
        return Verdict.SUSPECTED if self.unattributed else self.reason.verdict

    @property
    def attributes(self) -> tuple[str, ...]:
        """Those behind the verdict, leaving out what the provider derives from the others."""
        behind = [case.value for case, why in self.answers if why.verdict is self.reason.verdict]
        values = self.values if self.unattributed else behind
        values = [value for value in values if not value.computed or is_empty(value.after)] or values
        return tuple(sorted({str(value.path[0]) for value in values if value.path}))

    @property
    def shown(self) -> tuple[JudgedValue, ...]:
        """A rider that is no real change is only how the new object would differ in form, and is left out."""
        return self.answers + tuple(filter(self._shows, self.riders))

    def _shows(self, rider: JudgedValue) -> bool:
        return rider.drifted or (self.verdict not in REAL and rider.reason.verdict in REAL)


def judge_all(context: PlanContext) -> dict[Key, Judgement]:
    values = {key_of(change): blame(context, change) for change in context.plan.changes}
    for key, read in context.resources.items():
        if read.mode == "data" and read.action == "read":
            values[key] = [waiting(context, read)]
    rivals = Rivals(context)
    judged: dict[str, Upstream] = {}
    judgements = {}
    for key in _upstream_first(values):
        change = context.resources[key]
        since = interval(context, change, values[key])
        cases = [_case(context, change, value, since, rivals) for value in values[key]]
        if change.mode == "data":
            if upstream := held_back(cases[0], judged):
                judged[key.address] = upstream
            continue
        answers = sorted((JudgedValue(case, judge(case, judged)) for case in cases), key=_leads)
        judgements[key] = judgement = Judgement(tuple(answers), not_forcing(change, values[key]))
        if not key.deposed:
            verdicts = {case.value.path: reason.verdict for case, reason in answers}
            judged[key.address] = Upstream(change, judgement.verdict, judgement.reason.root, verdicts)
    return {
        key: replace(each, riders=_riders(each, judged, rivals), root=_root(each, judged))
        for key in values
        if (each := judgements.pop(key, None))
    }


def _case(context: PlanContext, change: Change, value: Blamed, since: BetweenPlans, rivals: Rivals) -> Case:
    last = last_track(context, change, value)
    track = advance(last, sighting(context, change, value, last, since), since)
    finding = context.finding(change)
    streak = finding.streak + 1 if finding.action == change.action else 1
    case = Case(
        context=context, change=change, value=value, interval=since, track=track, last=last, streak=streak
    )
    case = case.with_track(with_history(case))
    case = case.with_track(with_replans(case))
    return case.with_track(_with_rivals(case, rivals)) if track.drifted else case


def _with_rivals(case: Case, rivals: Rivals) -> Track:
    context, change, value, since = case.context, case.change, case.value, case.interval
    track, last = case.track, case.last
    if case.began_to_drift:
        earlier = drifts.recent(context, drifts.name_of(context, change, value.path))
        track = replace(track, drifts_often=len(earlier) + 1 >= drifts.OFTEN)
    moved = value.drifted and last is not None and last.before != track.before
    just_drifted = (case.began_to_drift or moved) and not (since.first or since.edited)
    return rivals.noted(track, change, value, just_drifted=just_drifted)


def _riders(judgement: Judgement, judged: Mapping[str, Upstream], rivals: Rivals) -> tuple[JudgedValue, ...]:
    """Judged last, since nothing follows from them and they may read any resource."""
    context, change = judgement.case.context, judgement.case.change
    if judgement.verdict in REAL and context.stored(change) is change.before:
        return ()  # Neither a real change nor drift can be hidden here.
    values = riders(context, change, judgement.values, judgement.not_forcing)
    cases = (_case(context, change, value, judgement.case.interval, rivals) for value in values)
    return tuple(JudgedValue(case, judge(case, judged)) for case in cases)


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


def _leads(answer: JudgedValue) -> tuple[int, bool, bool]:
    """Among equals, a cause of the resource's own comes first: it would remain if the others were mended."""
    reason = answer.reason
    return precedence(reason.verdict), reason.cause is Cause.CASCADE, reason.cause is Cause.CONFIG_CHANGE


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
