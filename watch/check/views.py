"""What `check` answers. Like the other view models, these are public."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from tfwatch.config.lists import gathered
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.severity import Severity, severity
from tfwatch.watch.views import Answer, Diagnosed, Location, QuotedLine, View


class CheckedFinding(Diagnosed):
    trail: list[QuotedLine]
    advice: list[str]
    new: bool
    fails: bool
    untraced: bool  # The tracing budget ran out, so it may be a phantom whatever its verdict.
    workspace: str | None = None
    group: str = ""
    annotated_at: Location | None = None  # A line of the user's own, even if the cause is in a download.

    @property
    def notable(self) -> bool:
        """A real change is what a pull request is for, and needs no remark."""
        is_doubtful = self.untraced or self.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED)
        return self.fails or is_doubtful or bool(self.hazards)

    @property
    def order(self) -> tuple[bool, bool, Severity]:
        return not self.fails, bool(self.root), severity(self, self.workspace or "", self.address)


class Checked(Answer):
    passed: bool
    partial: bool  # The plan leaves something out, which was therefore not checked.
    skipped: bool = False  # It leaves everything out: Terragrunt's `exclude` asks for no plan.
    directory: str  # The root module, from the top of its repository. Locations start there.
    baseline: str | None  # What the findings were compared with.
    counts: dict[str, int]
    findings: list[CheckedFinding]
    warnings: list[str]


class CheckedWorkspace(View):
    name: str
    directory: str
    # After an error, nothing is known of it.
    result: Literal["passed", "failed", "error", "removed", "skipped"]
    added: bool
    partial: bool = False
    counts: dict[str, int] = Field({})
    error: str | None = None
    advice: str | None = None


class CheckedGroup(View):
    """The findings, in any workspaces, that one edit would end."""

    id: str
    workspaces: list[str]
    fails: bool

    @classmethod
    def all_of(cls, findings: Iterable[CheckedFinding]) -> list[Self]:
        return [
            cls(
                id=members[0].group,
                workspaces=sorted({each.workspace for each in members if each.workspace}),
                fails=any(each.fails for each in members),
            )
            for members in gathered(findings, lambda finding: finding.group)
        ]


class CheckedBranch(Checked):
    """The sum of the affected workspaces. A finding's `file` starts at its own workspace's directory."""

    merge_base: str
    workspaces: list[CheckedWorkspace]
    groups: list[CheckedGroup]
    problems: list[str]  # Of the search for workspaces, which may therefore have missed some.

    @property
    def errored(self) -> list[CheckedWorkspace]:
        return [each for each in self.workspaces if each.result == "error"]
