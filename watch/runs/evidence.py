"""Answer what a diagnosis asks beyond one plan. No transaction is open meanwhile, so this may be slow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.diagnosis.evidence import Evidence, Histories, HistoryReader, Questions, Replan, WantedHistory
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture


@dataclass(frozen=True)
class EvidenceSources:
    """What can be asked about one plan. Either may answer None, and then the next run asks again."""

    history: HistoryReader | None = None
    replans: Callable[[Sequence[Key]], Sequence[Replan] | None] | None = None

    def answer(self, questions: Questions) -> Evidence | None:
        """None if there is nothing that a second diagnosis could use."""
        history = self.history(questions.history) if self.history and questions.history else None
        replans = self.replans(questions.replan) if self.replans and questions.replan else None
        return None if history is None and replans is None else Evidence(history=history, replans=replans)


def history_reader(
    capture: Capture,
    directory: Path,
    home: Home,
    var_files: Sequence[Path] = (),
    env: Mapping[str, str] | None = None,
    stop: Stop | None = None,
) -> HistoryReader:
    def read(wanted: WantedHistory) -> Histories:
        from tfwatch.watch.history.reader import read_history  # Most runs never need it.

        return read_history(capture, directory, wanted, home, var_files=var_files, env=env, stop=stop)

    return read
