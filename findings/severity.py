"""Worst first: the one order of findings, in the terminal, the pages, `check` and messages."""

from collections.abc import Sequence
from typing import Protocol

from tfwatch.diagnosis.model import Hazard, Verdict, rank

Severity = tuple[bool, int, bool, bool, tuple[str, ...]]


class Judged(Protocol):
    """A diagnosis, or any view of one."""

    @property
    def action(self) -> str | None: ...

    @property
    def verdict(self) -> Verdict | None: ...

    @property
    def hazards(self) -> Sequence[Hazard]: ...


def severity(finding: Judged, *names: str) -> Severity:
    """A sort key: deletes first, then by verdict, hazards, replacements and `names`."""
    return (
        finding.action != "delete",
        rank(finding.verdict),
        not finding.hazards,
        finding.action != "replace",
        names,
    )
