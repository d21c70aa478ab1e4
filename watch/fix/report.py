"""What a checked patch does, and what it costs."""

from collections.abc import Iterator, Sequence

from tfwatch.config.lists import abridged
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.preview import Preview
from tfwatch.plans.source import ResourceBlock
from tfwatch.watch.fix.result import PatchReport, WorkspaceTrial
from tfwatch.watch.phrases import count, resource

MAX_NAMED = 20


def effect(workspace: str, before: Preview, after: Preview, root: Key | None = None) -> WorkspaceTrial:
    """`root` is the change that the patch is for."""
    gone = [
        f"{change.action} {resource(*key)}"
        for key, change in before.changes.items()
        if key not in after.changes
    ]
    left = [
        _remainder(before, after, key)
        for key, change in after.changes.items()
        if change.action != before.changes[key].action
        or (root and (key == root or before.judgements[key].reason.root == root.address))
    ]
    return WorkspaceTrial(workspace, tuple(gone), tuple(left))


def _remainder(before: Preview, after: Preview, key: Key) -> str:
    action, earlier = after.changes[key].action, before.changes[key].action
    names = ", ".join(sorted({str(value.path[0]) for value in after.judgements[key].values if value.path}))
    line = f"{action} {resource(*key)}: {names}" if names else f"{action} {resource(*key)}"
    return line if action == earlier else f"{line} (was {earlier})"


def shared_block(before: Preview, key: Key, patched: ResourceBlock) -> Iterator[str]:
    """Warnings for a patch of the block itself."""
    source = before.context.tracer.source
    if patched.calls > 1:
        module = patched.module.directory
        calls = [name for name, place in source.snapshot.modules.items() if place == module]
        yield _listed(
            f"{module} is shared, and the patch affects each of its {len(calls)} calls:",
            [f"module.{name.replace('.', '.module.')}" for name in sorted(calls)],
        )
    others = [
        change.address
        for change in before.context.plan.resources
        if (change.type, change.name) == patched.block.labels
        and change.address != key.address
        and (found := source.resource(change))
        and found.module.directory == patched.module.directory
    ]
    if others:
        yield _listed(
            f"The same block declares {count(len(others), 'other instance')}, affected alike:", others
        )


def in_words(report: PatchReport) -> Iterator[str]:
    own, *others = report.trials
    yield f"{'Cure' if report.is_cure else 'Silencer'}: {report.summary}"
    if own.gone:
        yield _listed(f"The patch takes {count(len(own.gone), 'change')} out of the plan:", own.gone)
    if own.left:
        yield _listed("Still planned:", own.left)
    if others:
        lines = [f"{each.workspace}: {_outcome(each)}" for each in others]
        yield _listed(f"It was also tried in {count(len(others), 'other workspace')}:", lines)
    yield "Nothing new appears."
    if report.untried:
        yield f"Warning: it was not tried in {count(len(report.untried), 'workspace')} that it may reach:"
        yield from (f"  {each.workspace}: {each.reason}" for each in report.untried)
    yield from (f"Warning: {warning}" for warning in report.warnings)


def _outcome(trial: WorkspaceTrial) -> str:
    parts = [f"takes {count(len(trial.gone), 'change')} out of the plan"] if trial.gone else []
    parts += [f"leaves {line}" for line in trial.left]
    return ", ".join(parts) or "the same changes are planned"


def _listed(heading: str, lines: Sequence[str]) -> str:
    return "\n  ".join([heading, *abridged(lines, MAX_NAMED)])
