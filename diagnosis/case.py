"""What a rule is asked about, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.context import Context
from tfwatch.diagnosis.memory import Onset, Track
from tfwatch.diagnosis.model import Cause, Verdict
from tfwatch.diagnosis.tracks import Since
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Origin


@dataclass(frozen=True, kw_only=True, repr=False)
class Case:
    """One blamed value of one change."""

    context: Context
    change: Change
    value: Blamed
    since: Since
    track: Track
    last: Track | None
    streak: int

    @property
    def recurring(self) -> bool:
        return self.streak >= self.context.recurrence

    @property
    def unexplained(self) -> bool:
        """Nobody saw it begin, or an apply has been and gone and it did not begin as drift."""
        return self.track.onset is Onset.UNSEEN or (
            self.track.outlived and self.track.onset is not Onset.DRIFT
        )


@dataclass(frozen=True)
class Reason:
    verdict: Verdict
    cause: Cause | None
    evidence: tuple[str, ...]  # Sentences without their subject, which is the value: "calls timestamp()".
    summary: str | None = None  # In place of the value's name and difference.
    origin: Origin | None = None
    root: str | None = None
    lasting: bool = False  # A proof that is remembered until it lapses.


# Answers with a sentence without its subject if it holds. A sign lets a single apply count as proof.
Sign: TypeAlias = Callable[[Case], str | None]
