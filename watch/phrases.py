"""Words that the terminal and the pages both use."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from tfwatch.config.durations import brief
from tfwatch.config.lists import abridged, in_a_line
from tfwatch.findings.real_changes import beside, named
from tfwatch.findings.real_changes import dotted as dotted
from tfwatch.plans.addresses import with_deposed
from tfwatch.plans.history import short_commit as short_commit

if TYPE_CHECKING:
    from tfwatch.findings.cascades import Family, Linked
    from tfwatch.watch.views import CommitView, Diagnosed, Episode, Explanation, FindingView, SilenceView

MAX_REAL_CHANGES = 3
MAX_WORKSPACES = 3
MONTH, YEAR = timedelta(days=30), timedelta(days=365)
SKIPPED = "Terragrunt's `exclude` skips it, so nothing was planned"
NO_RESOURCE_CHANGES = "only outputs, moves, imports or actions"
PLANNED = {"none": "nothing"}
PAST = {
    "create": "Created",
    "update": "Updated",
    "replace": "Replaced",
    "delete": "Deleted",
    "forget": "Forgotten",
}

resource = with_deposed


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def age(time: datetime, now: datetime) -> str:
    """As in 6h, 45d, 8mo and 2y."""
    passed = now - time
    if passed >= YEAR:
        return f"{passed // YEAR}y"
    return f"{passed // MONTH}mo" if passed >= 2 * MONTH else brief(passed)


def day(time: datetime, now: datetime) -> str:
    return f"{time:%b %d}" if time.year == now.year else f"{time:%b %d %Y}"


def minute(time: datetime, now: datetime) -> str:
    return f"{day(time, now)} {time:%H:%M}"


def byline(commit: "CommitView", now: datetime) -> str:
    return f"by {commit.author} on {day(commit.at, now)}"


def last_edited(finding: "Diagnosed") -> str:
    """The words before its commit. A cascade has its root's."""
    return "Its root was last edited in" if finding.root else "Last edited in"


def state(finding: "Diagnosed") -> str:
    return finding.verdict or "hazard"


def why(finding: "Diagnosed", cascade: Sequence["Diagnosed"] = ()) -> str:
    """Neither a verdict nor a fold may hide a real change or a hazard."""
    notes = [", ".join(finding.hazards)] if finding.hazards and finding.action else []
    if hazards := sorted({hazard for each in cascade for hazard in each.hazards}):
        notes.append(f"cascade: {', '.join(hazards)}")
    notes += [f"also {each}" for each in real_changes(finding, cascade).values()]
    return _noted(finding, notes)


class Gist(NamedTuple):
    """As much of a finding and its cascade as their group's row can need."""

    workspace: str
    words: tuple[str, ...]  # Its state, its action, its hazards and the verdicts of its real changes.
    module: str | None


def gist(family: "Family[FindingView]") -> Gist:
    root, cascade = family
    hazards = (hazard for each in (root, *cascade) for hazard in each.hazards)
    words = (state(root), root.action, *hazards, *real_changes(root, cascade))
    return Gist(root.workspace, tuple(str(word) for word in words if word), root.module)


def why_group(worst: "FindingView", members: Sequence[Gist]) -> str:
    """The worst member's reason, and whatever that leaves out of any member, with where it is."""
    told = (state(worst), worst.action)
    left_out: dict[str, dict[str, None]] = {}
    for member in members:
        for word in member.words:
            if word not in told:
                left_out.setdefault(word, {})[member.workspace] = None
    notes = [f"also {word} in {in_a_line(list(names), MAX_WORKSPACES)}" for word, names in left_out.items()]
    modules = sorted({member.module for member in members if member.module})
    return _noted(worst, [*notes, ", ".join([f"group {worst.group}", *abridged(modules, 2)])])


def _noted(finding: "Diagnosed", notes: Sequence[str]) -> str:
    reason = ": ".join(part for part in (finding.action, finding.summary) if part)
    return " ".join([reason, *(f"[{note}]" for note in notes)])


def reach(workspaces: Iterable[str]) -> str:
    """The name of the only one, or else how many they are."""
    names = set(workspaces)
    return names.pop() if len(names) == 1 else count(len(names), "workspace")


def resources(findings: Iterable["Linked"]) -> str:
    return in_a_line(list(dict.fromkeys(resource(each.address, each.deposed) for each in findings)), 1)


def proven_elsewhere(explanation: "Explanation") -> str:
    names = in_a_line(explanation.proven_in, MAX_WORKSPACES)
    return f"The same change is a proven phantom in {names}. That is a sign here, not proof."


def real_changes(finding: "Diagnosed", cascade: Sequence["Diagnosed"]) -> dict[str, str]:
    """What its verdict leaves out, by verdict, as in "pending: input, replace thing.db"."""
    changes = beside(finding.verdict, [(each.address, each) for each in (finding, *cascade)])
    return {
        verdict: f"{verdict}: {in_a_line(names, MAX_REAL_CHANGES)}" if names else verdict
        for verdict, names in named(changes, finding.address).items()
    }


def came_back(applies: int) -> str:
    if applies == 1:
        return "applied, and came straight back"
    return f"applied {applies:,} times, and came straight back each time"


def silenced_subject(silence: "SilenceView") -> str:
    return f"group {silence.group}" if silence.group else silence.address


def muted_change(silence: "SilenceView") -> str:
    unnamed = "any but delete" if silence.group or silence.attributes else "hazard"
    return f"{silence.action or unnamed} {', '.join(silence.attributes)}".strip()


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} to {action}" for action, number in counts.items())


def record(episode: "Episode", now: datetime) -> str:
    """As in: Replaced in 214 of 214 plans since Dec 16; survived 1 apply."""
    finding = episode.finding
    plans, since = count(episode.plans, "plan"), day(finding.first_seen, now)
    if finding.action is None:
        return f"Seen in {plans} since {since}."
    streak = min(finding.streak, episode.plans)  # A streak runs on from the finding that this superseded.
    sentence = f"{PAST.get(finding.action, 'Planned')} in {streak:,} of {plans} since {since}"
    survived = episode.applies_survived
    return f"{sentence}; survived {count(survived, 'apply', 'applies')}." if survived else f"{sentence}."
