"""Something else sets the value back after each apply."""

import re

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.causes.decaying_value import counts_down
from tfwatch.diagnosis.comparison import likeness
from tfwatch.diagnosis.model import Cause, Key, ProofKind, Verdict
from tfwatch.diagnosis.tracks import MOVES_OF_A_WRITER
from tfwatch.plans.snapshot import plain

_WHERE_IT_RUNS = re.compile(r"\babspath\(|\bpathexpand\(|\bpath\.cwd\b")


def rivals_take_turns(case: Case) -> Reason | None:
    """One turn could be a coincidence, unless the rival names this very object."""
    context = case.context
    for rival in case.track.rivals:
        settled = context.resources.get(Key(rival)) if rival in context.resolved else None
        if settled and case.track.turns:
            names_it = settled.type != case.change.type
            if names_it or case.track.turns > 1:
                evidence = f"drifted in the very plan in which {rival} settled: each apply undoes the other"
                return Reason(
                    Verdict.PHANTOM,
                    Cause.CONTESTED,
                    (evidence,),
                    sign=has_a_rival(case),
                    proof=ProofKind.RIVALS_TAKE_TURNS,
                )
    return None


def has_a_rival(case: Case) -> Sign | None:
    track = case.track
    if not (track.drifted and track.rivals):
        return None
    rival = track.rivals[0]
    remedy = f"Fix: give the value one owner. Merge this resource with {rival}, or remove one of the two."
    if track.turns:
        return Sign(
            f"drifted just as {rival} settled, and may manage the same thing", remedy, half_proof=False
        )
    return Sign(f"has drifted, and {rival} manages the same thing", remedy)


def keeps_moving(case: Case) -> Sign | None:
    if not case.track.drifted or case.track.moves < MOVES_OF_A_WRITER:
        return None
    if counts_down(case) or likeness(case.value.before, case.value.after):
        return None
    return Sign("has drifted, and moved in three plans running with no apply: something else is writing it")


def drifts_often(case: Case) -> Sign | None:
    if not case.track.drifts_often:
        return None
    return Sign(
        "has drifted for the third time in 30 days, having been put back each time",
        "Fix: find who or what keeps changing it. Then stop that, or take its value into the configuration.",
        half_proof=False,
    )


def depends_on_the_checkout(case: Case) -> Sign | None:
    before, after = case.value.before, case.value.after
    if not (case.unexplained and isinstance(before, str) and isinstance(after, str)) or case.value.drifted:
        return None
    if before != after and plain(before) == plain(after):
        return Sign(
            "differs only in line endings, which git can change from one checkout to the next",
            "Fix: pin the file's line endings in .gitattributes, as with `* text=auto eol=lf`.",
        )
    if _differ_in_paths(before, after) and case.passes_through(_WHERE_IT_RUNS):
        return Sign(
            "holds an absolute path, which differs from one checkout to the next",
            "Fix: keep the absolute path out of the state. Use path.module, or a hash of the file.",
        )
    return None


def _differ_in_paths(before: str, after: str) -> bool:
    old, new = before.split(), after.split()
    differing = [word for pair in zip(old, new, strict=False) if pair[0] != pair[1] for word in pair]
    return len(old) == len(new) and bool(differing) and all("/" in word for word in differing)


SIGNS = (has_a_rival, keeps_moving, drifts_often, depends_on_the_checkout)
