"""Answer what a diagnosis asks beyond one plan. No transaction is open meanwhile, so this may be slow."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tfwatch.config.errors import Stopped
from tfwatch.diagnosis.evidence import Evidence, HistoryReader, Questions, Replan
from tfwatch.diagnosis.model import Key


@dataclass(frozen=True)
class EvidenceSources:
    """What can be asked about one plan. Either may answer None, and then the next run asks again."""

    history: HistoryReader | None = None
    replans: Callable[[Sequence[Key]], Sequence[Replan] | None] | None = None

    def answer(self, questions: Questions) -> Evidence | None:
        """None if there is nothing that a second diagnosis could use."""
        history = replans = None
        with suppress(Stopped):  # The plan is made, and is worth recording without.
            if questions.history and self.history:
                history = self.history(questions.history)
            if questions.replan and self.replans:
                replans = self.replans(questions.replan)
        return None if history is None and replans is None else Evidence(history=history, replans=replans)
