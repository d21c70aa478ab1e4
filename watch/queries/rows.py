"""The overview's rows. The members of a group share one."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from tfwatch.config.lists import gathered
from tfwatch.findings.cascades import Family
from tfwatch.watch import phrases
from tfwatch.watch.queries.listing import ANY_RECURRENCE, Entry, searchable, why_workspace
from tfwatch.watch.views import FindingView

# What a group's row says that none of its members would: "3 workspaces", "and 2 more", "[also … in …]".
_GROUP_WORD = re.compile(r"\+?[\d,]+|workspaces?|and|more|also|in|group")


class OverviewRow(NamedTuple):
    """A finding with its cascade, or else a workspace. Of a group, it is the worst member."""

    state: str
    workspace: str
    since: datetime | None
    why: str
    family: Family[FindingView] | None = None
    group: str | None = None  # Only if the row stands for several. `workspace` may then be their number.
    resources: str = ""
    followers: int = 0  # In the cascades of all its members.


def worst_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.order)


def by_group(entries: Iterable[Entry]) -> list[list[Entry]]:
    """What is silenced shares no row with what is not."""
    return gathered(entries, lambda entry: entry.group and f"{entry.group} {entry.is_silenced}")


def row_of(members: Sequence[Entry], recurrence: int) -> OverviewRow:
    if members[0].finding is None:
        return _of_workspaces(members)
    family = members[0].family(recurrence)
    worst = family.root
    row = OverviewRow(
        state=phrases.state(worst),
        workspace=worst.workspace,
        since=worst.since,
        why=phrases.why(*family),
        family=family,
        resources=phrases.resources(entry.finding for entry in members if entry.finding),
        followers=sum(len(entry.cascade) for entry in members),
    )
    if len(members) == 1:
        return row
    return row._replace(
        workspace=phrases.reach(entry.name for entry in members),
        since=min(entry.share.since for entry in members),
        why=phrases.why_group(worst, [entry.share.gist for entry in members]),
        group=worst.group,
    )


def _of_workspaces(members: Sequence[Entry]) -> OverviewRow:
    first, rows = members[0], [entry.current.workspace for entry in members]
    return OverviewRow(
        state=first.states[0],
        workspace=phrases.reach(row.name for row in rows),
        since=min(filter(None, (row.failing_since or row.last_run_at for row in rows)), default=None),
        why=why_workspace(first.current),
        group=first.group if len(members) > 1 else None,
    )


def group_row_says(members: Sequence[Entry], words: Collection[str]) -> bool:
    """An estate may have thousands of groups, so a row is made only if every word could be in it."""
    bare = {word.strip("[],") for word in words}
    own = [word for word in bare if not _GROUP_WORD.fullmatch(word)]
    if len(members) < 2 or not all(any(word in entry.text for entry in members) for word in own):
        return False
    members = worst_first(members)
    row = row_of(members, ANY_RECURRENCE)
    text = searchable(members[0].text, row.workspace, row.resources, f"+{row.followers:,}", row.why)
    return all(word in text for word in words)
