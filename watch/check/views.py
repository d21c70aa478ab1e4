"""What `check` answers. Like the other view models, these are public."""

from tfwatch.diagnosis.model import Verdict
from tfwatch.watch.views import Answer, Diagnosed, QuotedLine


class CheckedFinding(Diagnosed):
    trail: list[QuotedLine]
    advice: list[str]
    new: bool
    fails: bool

    @property
    def notable(self) -> bool:
        """A real change is what a pull request is for, and needs no remark."""
        return self.fails or bool(self.hazards) or self.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED)


class Checked(Answer):
    passed: bool
    directory: str  # The root module, from the top of its repository. Locations start there.
    baseline: str | None  # What the findings were compared with.
    counts: dict[str, int]
    findings: list[CheckedFinding]
    warnings: list[str]
