"""Which issues to open, edit, close and reopen."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from tfwatch.alerts.receivers.issues import text
from tfwatch.alerts.receivers.issues.marker import MAX_ADDRESSES, MAX_WORKSPACES, Marker, at_most, digest
from tfwatch.alerts.receivers.issues.members import Occurrence, RoutedEstate
from tfwatch.alerts.receivers.issues.state import RepositoryState, TrackedIssue, Write


def by_issue(state: RepositoryState, estate: RoutedEstate) -> dict[str, list[Occurrence]]:
    """By the group of the issue that they belong in."""
    listed = {group: known.marker.workspaces for group, known in state.current().items()}
    listed |= {group: listed[move.origin] for group, move in state.moves.items() if move.origin in listed}
    occurrences = estate.occurrences(listed)
    for group, move in state.moves.items():
        if moved := occurrences.pop(group, None):
            occurrences.setdefault(move.origin, []).extend(moved)
    return occurrences


def owed(
    state: RepositoryState,
    occurrences: Mapping[str, Sequence[Occurrence]],
    external_url: str | None,
    now: datetime,
) -> list[Write]:
    """Worst first, since a rate limit may hold up the rest."""
    numbers, current = state.by_group(), state.current()
    updates = (
        keep_up(group, occurrences[group], numbers.get(group), current.get(group), external_url)
        for group in sorted(occurrences, key=lambda group: min(map(text.worst_first, occurrences[group])))
    )
    writes = [replace(write, marker=replace(write.marker, at=now)) for write in updates if write]
    writes += _endings(state, still_open=set(occurrences))
    return sorted(writes, key=lambda write: write.marker.group in state.refused)


def keep_up(
    group: str,
    occurrences: Sequence[Occurrence],
    number: int | None,
    known: TrackedIssue | None,
    external_url: str | None,
) -> Write | None:
    """`known` is None if the group has no issue, or has come back since its issue ended."""
    before, awaited = (known.marker, known.awaited) if known else (Marker(group), frozenset())
    is_left_alone = known is not None and (not known.is_open or bool(awaited))
    if is_left_alone and not _has_news(occurrences, before):
        return None
    names = {digest(each.workspace.name) for each in occurrences}
    addresses = {digest(each.family.root.address) for each in occurrences if each.family}
    marker = Marker(
        group,
        traits=before.traits.union(*(each.traits for each in occurrences)),
        workspaces=at_most(MAX_WORKSPACES, names | awaited),
        addresses=at_most(MAX_ADDRESSES, addresses | before.addresses if awaited else addresses),
    )
    title, body = text.title(occurrences), text.body(marker, occurrences, len(awaited - names), external_url)
    marker = replace(marker, text=digest(text.gist(marker, title, body)))
    if marker.text == before.text:
        return None
    is_open = None if known and known.is_open else True
    return Write(number=number, marker=marker, title=title, body=body, is_open=is_open)


def _has_news(occurrences: Sequence[Occurrence], marker: Marker) -> bool:
    news = [each for each in occurrences if each.is_news]
    names = at_most(MAX_WORKSPACES, marker.workspaces.union(digest(each.workspace.name) for each in news))
    return names != marker.workspaces or any(each.traits - marker.traits for each in news)


def _endings(state: RepositoryState, still_open: set[str]) -> Iterator[Write]:
    """One that a person has closed is marked too, so that it opens again if its group comes back."""
    numbers = state.by_group()
    for number, known in state.issues.items():
        group = known.marker.group
        is_duplicate = number != numbers[group]
        if not known.marker.ended and (is_duplicate or not (group in still_open or known.awaited)):
            note = text.DUPLICATE.format(number=numbers[group]) if is_duplicate else text.ENDED
            is_open = False if known.is_open else None
            yield Write(number=number, marker=Marker(group, ended=True), body=note, is_open=is_open)
