"""What `check` answers. Like the other view models, these are public."""

from tfwatch.diagnosis.model import Verdict
from tfwatch.watch.views import Answer, Diagnosed, QuotedLine


class CheckedFinding(Diagnosed):
    trail: list[QuotedLine]
    advice: list[str]
    new: bool
    fails: bool
    untraced: bool  # The tracing budget ran out, so it may be a phantom whatever its verdict.

    @property
    def notable(self) -> bool:
        """A real change is what a pull request is for, and needs no remark."""
        is_doubtful = self.untraced or self.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED)
        return self.fails or is_doubtful or bool(self.hazards)


class Checked(Answer):
    passed: bool
    partial: bool  # The plan leaves something out, which was therefore not checked.
    directory: str  # The root module, from the top of its repository. Locations start there.
    baseline: str | None  # What the findings were compared with.
    counts: dict[str, int]
    findings: list[CheckedFinding]
    warnings: list[str]
