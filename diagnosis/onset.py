"""What differed between the last run without a finding and the first with it."""

from collections.abc import Iterator

from tfwatch.config.lists import in_a_line
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import WorkspaceMemory

_MAX_NAMES = 5


def onset(context: PlanContext) -> tuple[str, ...]:
    last, now = context.last, context.workspace
    if last is None:
        return ("Already there in the first plan that tfwatch saw.",)
    edits, upgrades = list(_edits(context, last)), list(_upgrades(last, now))
    if changes := edits + upgrades:
        began = f"Began with {_listed(changes)}."
        return (began,) if upgrades else (began, _steady_versions(last, now))
    if not context.comparable:
        return ("What changed when it began cannot be told, because the fingerprint key changed.",)
    written = None not in (last.serial, now.serial) and last.serial != now.serial
    when = "after the state was written, " if written or context.newly_applied else ""
    began = f"Began {when}with no change to the source or the variables."
    if commit := _new_commit(context, last):  # In a shared repository, most are about something else.
        began += f" Other files changed, up to {commit}."
    return began, _steady_versions(last, now)


def _new_commit(context: PlanContext, last: WorkspaceMemory) -> str | None:
    commit = context.capture.commit
    is_new = commit and last.commit not in (None, commit.id)
    return f'commit {commit.id[:7]} "{commit.subject[:100]}"' if commit and is_new else None


def _edits(context: PlanContext, last: WorkspaceMemory) -> Iterator[str]:
    if not context.comparable or last.source != context.workspace.source:
        if commit := _new_commit(context, last):
            yield commit
        elif context.comparable:
            yield "an edit of the source"
    if names := context.edited_variables:
        yield f"a new value for {_listed([f'var.{name}' for name in names])}"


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
