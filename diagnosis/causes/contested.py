"""Something else sets the value back after each apply."""

from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes.decaying_value import counts_down
from tfwatch.diagnosis.model import Cause, Verdict


def rivals_take_turns(case: Case) -> Reason | None:
    just_drifted = case.value.drifted and not (case.last and case.last.drifted)
    if just_drifted and not case.since.first and not case.since.edited:
        for rival in case.track.rivals:
            if rival in case.context.settled:
                evidence = f"drifted in the very plan in which {rival} settled: each apply undoes the other"
                return Reason(Verdict.PHANTOM, Cause.CONTESTED, (evidence,), lasting=True)
    return None


def has_a_rival(case: Case) -> str | None:
    rivals = case.track.rivals
    return f"has drifted, and {rivals[0]} manages the same thing" if case.track.drifted and rivals else None


def moved_again(case: Case) -> str | None:
    if case.track.drifted and case.track.moved and not counts_down(case):
        return "has drifted, and has moved again with no apply: something else is writing it"
    return None


SIGNS = (has_a_rival, moved_again)
