"""What a rule is asked about, and what it answers."""

import re

from msgspec import Struct
from msgspec.structs import replace

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.interval import BetweenPlans
from tfwatch.diagnosis.memory import Onset, Track
from tfwatch.diagnosis.model import Cause, ProofKind, Verdict, rank
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Origin

_UNSEEN = (Onset.UNSEEN, Onset.AROUND_AN_APPLY, Onset.CREATION)


class Case(Struct, frozen=True, kw_only=True):
    """One blamed value of one change."""

    context: PlanContext
    change: Change
    value: Blamed
    interval: BetweenPlans
    track: Track
    last: Track | None
    streak: int

    def with_track(self, track: Track) -> "Case":
        return replace(self, track=track)

    def passes_through(self, pattern: re.Pattern[str]) -> bool:
        """Whether it is found in a source line on the value's way to the resource."""
        text = self.context.tracer.source.snapshot.text
        return any(pattern.search(text(file).split("\n")[number - 1]) for file, number in self.value.trail)

    @property
    def recurring(self) -> bool:
        return self.streak >= self.context.recurrence

    @property
    def unexplained(self) -> bool:
        """Nobody saw it begin, or an apply has been and gone and it did not begin as drift."""
        track = self.track
        return track.onset in _UNSEEN or (track.outlived and track.onset is not Onset.DRIFT)

    @property
    def began_to_drift(self) -> bool:
        return self.value.drifted and not (self.last and self.last.drifted)


class Sign(Struct, frozen=True):
    """A ground for suspicion."""

    evidence: str  # A sentence without its subject, which is the value: "comes back from the API masked".
    remedy: str | None = None  # Better advice than that for its cause.
    half_proof: bool = True  # Beside it, a single apply counts as proof.
    cured_by_copying: bool = False  # Where the state's form may be shown, the advice is to write that.


class Reason(Struct, frozen=True):
    verdict: Verdict
    cause: Cause | None
    evidence: tuple[str, ...]  # Sentences without their subject.
    summary: str | None = None  # In place of the value's name and difference.
    origin: Origin | None = None
    root: str | None = None
    sign: Sign | None = None
    proof: ProofKind | None = None


def precedence(verdict: Verdict) -> int:
    """Lowest for the verdict that a change takes from its values. Drift yields: it is told beside it."""
    return rank(Verdict.PENDING) + 1 if verdict is Verdict.DRIFT else rank(verdict)
