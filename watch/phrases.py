"""Words that the terminal and the pages both use."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfwatch.findings.cascades import Family
    from tfwatch.watch.views import Diagnosed, Explanation, FindingView

PLANNED = {"none": "nothing"}
PAST = {
    "create": "Created",
    "update": "Updated",
    "replace": "Replaced",
    "delete": "Deleted",
    "forget": "Forgotten",
}


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def day(time: datetime, now: datetime) -> str:
    return f"{time:%b %d}" if time.year == now.year else f"{time:%b %d %Y}"


def minute(time: datetime, now: datetime) -> str:
    return f"{day(time, now)} {time:%H:%M}"


def short_commit(commit: str | None) -> str:
    return (commit or "")[:7]


def resource(address: str, deposed: str | None) -> str:
    return f"{address} (deposed {deposed})" if deposed else address


def state(finding: "Diagnosed") -> str:
    return finding.verdict or "hazard"


standing = state  # Until cli/check_formats.py has moved to the new name.


def why(finding: "Diagnosed") -> str:
    reason = ": ".join(part for part in (finding.action, finding.summary) if part)
    return f"{reason} [{', '.join(finding.hazards)}]" if finding.hazards and finding.action else reason


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} to {action}" for action, number in counts.items())


def record(explanation: "Explanation", now: datetime) -> str:
    """As in: Replaced in 214 of 214 plans since Dec 16; survived 1 apply."""
    finding = explanation.finding
    plans, since = count(explanation.plans, "plan"), day(finding.first_seen, now)
    if finding.action is None:
        return f"Seen in {plans} since {since}."
    sentence = f"{PAST.get(finding.action, 'Planned')} in {finding.streak:,} of {plans} since {since}"
    survived = explanation.applies_survived
    return f"{sentence}; survived {count(survived, 'apply', 'applies')}." if survived else f"{sentence}."


def why_folded(family: "Family[FindingView]") -> str:
    """A fold must not hide a hazard."""
    hazards = sorted({hazard for each in family.cascade for hazard in each.hazards})
    return why(family.root) + (f" [cascade: {', '.join(hazards)}]" if hazards else "")
