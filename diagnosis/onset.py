"""What differed between the last run without a finding and the first with it."""

from collections.abc import Iterator

from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis.commits import named
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import WorkspaceMemory
from tfwatch.plans.history import Edit

_MAX_NAMES = 5


def onset(context: PlanContext, edit: Edit | None, *, history_read: bool) -> tuple[str, ...]:
    """`edit` is the commit that git history blames. Without history, the newest one stands in for it."""
    last, now = context.last, context.workspace
    if last is None:
        first = "Already there in the first plan that tfwatch saw."
        return (f"Began with commit {named(edit)}.", first) if edit else (first,)
    newest = _new_commit(context, last)
    source_edited = not context.comparable or last.source != now.source
    edits = []
    if edit:
        edits.append(f"commit {named(edit)}")
    elif source_edited and newest and not history_read:
        edits.append(newest)
    elif source_edited and context.comparable:
        edits.append("an edit of the source")
    if names := context.edited_variables:
        edits.append(f"a new value for {_listed([f'var.{name}' for name in names])}")
    upgrades = list(_upgrades(last, now))
    if edits or upgrades:
        began = f"Began with {_listed(edits + upgrades)}."
        return (began,) if upgrades else (began, _steady_versions(last, now))
    if not context.comparable:
        return ("What changed when it began cannot be told, because the fingerprint key changed.",)
    written = None not in (last.serial, now.serial) and last.serial != now.serial
    when = "after the state was written, " if written or context.newly_applied else ""
    began = f"Began {when}with no change to the source or the variables."
    if newest:  # In a shared repository, most are about something else.
        began += f" Other files changed, up to {newest}."
    return began, _steady_versions(last, now)


def _new_commit(context: PlanContext, last: WorkspaceMemory) -> str | None:
    commit = context.capture.commit
    return f"commit {named(commit)}" if commit and last.commit not in (None, commit.id) else None


def _upgrades(last: WorkspaceMemory, now: WorkspaceMemory) -> Iterator[str]:
    if last.engine and now.engine and last.engine != now.engine:
        yield f"the engine going from {last.engine} to {now.engine}"
    for source, version in now.providers.items():
        if last.providers.get(source, version) != version:
            yield f"{'/'.join(source.split('/')[-2:])} going from {last.providers[source]} to {version}"


def _steady_versions(last: WorkspaceMemory, now: WorkspaceMemory) -> str:
    if last.providers and now.providers:
        return "Terraform and provider versions did not change."
    return "The Terraform version did not change."


def _listed(items: list[str]) -> str:
    if len(items) > _MAX_NAMES:
        return in_a_line(items, _MAX_NAMES - 1)
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
