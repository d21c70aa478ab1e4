"""What a checked patch does, and what it costs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tfwatch.config.lists import abridged
from tfwatch.diagnosis.model import Key, Verdict
from tfwatch.watch.fix.entries import may_cover_more
from tfwatch.watch.fix.search import Patch
from tfwatch.watch.phrases import count, resource

MAX_NAMED = 20


def report(patch: Patch, key: Key, directory: Path) -> Iterator[str]:
    yield from _effect(patch, key)
    yield "Nothing new appears."
    yield (
        "This silences the diff and does not cure its cause. "
        f"Once the object exists, no change to {' or '.join(patch.entries)} will be planned: "
        "not one that you make, not one in anything that feeds it, and not one made outside Terraform."
    )
    for entry in may_cover_more(patch.entries):
        yield f"Warning: if {entry} is in an object and not in a map, the engine ignores that whole object."
    if patch.before.judgements[key].verdict is not Verdict.PHANTOM:
        yield "Warning: this phantom is only suspected. If the change is real, the patch hides it."
    yield from _reach(patch, key, directory)


def _effect(patch: Patch, key: Key) -> Iterator[str]:
    before, after = patch.before, patch.after
    gone = [each for each in before.changes if each not in after.changes]
    if gone:
        yield f"The patch takes {count(len(gone), 'change')} out of the plan:"
        yield from _listed([f"{before.changes[each].action} {resource(*each)}" for each in gone])
    left = [
        each
        for each, change in after.changes.items()
        if each == key
        or change.action != before.changes[each].action
        or before.judgements[each].reason.root == key.address
    ]
    if left:
        yield "Still planned, for other reasons:"
        yield from _listed([_remainder(patch, each) for each in left])


def _remainder(patch: Patch, key: Key) -> str:
    after, earlier = patch.after, patch.before.changes[key].action
    action = after.changes[key].action
    names = ", ".join(after.name(key, value.path) for value in after.judgements[key].values if value.path)
    line = f"{action} {resource(*key)}: {names}" if names else f"{action} {resource(*key)}"
    return line if action == earlier else f"{line} (was {earlier})"


def _reach(patch: Patch, key: Key, directory: Path) -> Iterator[str]:
    context, block = patch.before.context, patch.resource.block
    source = context.tracer.source
    if patch.resource.calls > 1:
        module = patch.resource.module.directory
        calls = [name for name, place in source.snapshot.modules.items() if place == module]
        yield f"Warning: {module} is shared, and the patch affects each of its {len(calls)} calls:"
        yield from _listed([f"module.{name.replace('.', '.module.')}" for name in sorted(calls)])
    others = [
        change.address
        for change in context.plan.resources
        if (change.type, change.name) == block.labels
        and change.address != key.address
        and (found := source.resource(change))
        and found.block is block
    ]
    if others:
        yield f"Warning: the same block declares {count(len(others), 'other instance')}, affected alike:"
        yield from _listed(others)
    if patch.file.parent != directory:
        yield "Warning: other workspaces may use the patched file too. Only this one was planned."


def _listed(lines: Sequence[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in abridged(lines, MAX_NAMED))
