"""What a patch does to a plan besides ending a phantom. Each answer completes "the patch"."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tfwatch.diagnosis.blame import changes_at, differences
from tfwatch.diagnosis.comparison import same
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.preview import Preview, is_real
from tfwatch.plans.addresses import ModulePath, module_path
from tfwatch.plans.feeds import BlockInstance
from tfwatch.plans.model import Change
from tfwatch.plans.nodes import Splice, narrowed
from tfwatch.plans.terragrunt.unit import VALUES_FILE
from tfwatch.plans.values import Step, ValuePath, at, decode, marks, overlap
from tfwatch.watch.fix.scratch import ScratchCopy
from tfwatch.watch.fix.units import setting_that_reads


class Arguments(NamedTuple):
    """Some of those of a resource block."""

    labels: tuple[str, ...] = ()
    names: Collection[Step] = ()

    def of(self, change: Change) -> Collection[Step]:
        return self.names if (change.type, change.name) == self.labels else ()


def harm_of_ignoring(ignored: Arguments, copy: ScratchCopy, after: Preview) -> str | None:
    before = copy.before
    for key, change in before.changes.items():
        left = after.changes.get(key)
        gone = [] if left else before.judgements[key].answers
        hidden = [judged.case.value.path for judged in gone if is_real(judged)]
        hidden += [
            p for p in before.real_paths(key, ignored.of(change)) if not (left and changes_at(left, p))
        ]
        if hidden:
            return _hides(before, key, hidden[0])
    return _new_change(before, after) or _lost_fight(before, after)


def harm_of_a_cure(
    expected: Arguments, rewritten: Collection[Splice], copy: ScratchCopy, after: Preview
) -> str | None:
    """A cure may only take phantoms away. The `expected` arguments may change, in a change that stays.

    The answer may go into a pull request, so it names no key of a map.
    """
    before = copy.before
    return (
        _new_change(before, after)
        or _real_change_gone(before, after)
        or _lost_fight(before, after)
        or _other_value(before, after, expected)
        or _other_output(before, after)
        or _unseen_use(copy, after, rewritten)
    )


def harm_to_terragrunt(rewritten: Collection[str], copy: ScratchCopy) -> str | None:
    """Ask before any plan with the patch: it could lead to another state, which `init` may create."""
    if not (rewritten and (unit := copy.source.snapshot.unit)):
        return None
    own = (text for name, text in unit.files.items() if name != VALUES_FILE)
    if setting := setting_that_reads(rewritten, [*own, *copy.trial.dependencies_files()]):
        return f"rewrites a value that may also feed Terragrunt's {setting}, which no plan shows"
    return None


def _hides(before: Preview, key: Key, path: ValuePath) -> str:
    return f"would take a real change with it, to {_named(before, key, path)}. Apply that first"


def _named(preview: Preview, key: Key, path: ValuePath) -> str:
    return f"{preview.name(key, path)} of {key.address}" if path and key in preview.changes else key.address


def _new_change(before: Preview, after: Preview) -> str | None:
    for key, change in after.changes.items():
        earlier = before.changes.get(key)
        if not earlier or (earlier.action != change.action and change.action != "update"):
            return f"would bring a new change: {change.action} {key.address}"
    if set(after.context.plan.failed_checks) - set(before.context.plan.failed_checks):
        return "would make a check fail"
    return None


def _lost_fight(before: Preview, after: Preview) -> str | None:
    for key in before.changes:
        if key not in after.changes and (rival := before.losing_to(key)):
            return f"would make {key.address} lose its fight with {rival} for good"
    return None


def _real_change_gone(before: Preview, after: Preview) -> str | None:
    for key, judgement in before.judgements.items():
        left = after.changes.get(key)
        for case, _ in filter(is_real, judgement.shown):
            path, is_derived = case.value.path, case.value.computed and case.value.unknown
            if not is_derived and not (left and (not path or changes_at(left, path))):
                return _hides(before, key, path[:1])
    return None


def _other_value(before: Preview, after: Preview, expected: Arguments) -> str | None:
    for key, earlier, path in _still_changing(before, after):
        change = after.changes[key]
        if path[0] in expected.of(change) or _is_unsteady(before, key, path):
            continue
        if marks(change.unknown, path) or not same(at(earlier.after, path), at(change.after, path)):
            return f"would also alter {_named(after, key, path[:1])}"
    return None


def _still_changing(before: Preview, after: Preview) -> Iterator[tuple[Key, Change, ValuePath]]:
    for key, change in after.changes.items():
        for path in differences(change.before, change.after, change.unknown, (), set()):
            if path and changes_at(change, path):
                yield key, before.changes[key], path


def _is_unsteady(before: Preview, key: Key, path: ValuePath) -> bool:
    """Two plans cannot be compared there."""
    is_volatile = any(overlap(path, volatile) for volatile in before.volatile_paths(key))
    return is_volatile or marks(before.changes[key].unknown, path)


def _other_output(before: Preview, after: Preview) -> str | None:
    for name, output in after.context.plan.outputs.items():
        earlier = before.context.plan.outputs.get(name)
        if output.actions == ("no-op",) or (earlier and marks(decode(earlier.after_unknown))):
            continue
        if not earlier or (earlier.after, earlier.after_unknown) != (output.after, output.after_unknown):
            return f"would also alter the output {name}"
    return None


def _unseen_use(copy: ScratchCopy, after: Preview, rewritten: Collection[Splice]) -> str | None:
    for user, instance, path in _unseen(copy, after) if rewritten else ():
        for feed in copy.feeds.of(instance, path):
            if (file := copy.file(feed.file)) is None:
                continue
            start, end = narrowed(file.at(feed.span), feed.keys).byte_range
            if any(each.file == file.path and each.start < end and start < each.end for each in rewritten):
                return f"rewrites a value that also feeds {user}, where no plan shows what it would alter"
    return None


def _unseen(copy: ScratchCopy, after: Preview) -> Iterator[tuple[str, BlockInstance, ValuePath]]:
    """What is unknown, ignored or write-only, and provisioners and providers."""
    source, before = copy.source, copy.before
    unsteady: dict[Key, list[ValuePath]] = {}
    for key, _, path in _still_changing(before, after):
        unsteady.setdefault(key, []).extend([path] if _is_unsteady(before, key, path) else [])
    for key, change in after.context.resources.items():
        if resource := source.resource(change):
            instance = BlockInstance(module_path(change.module_address), resource.block, change.index)
            write_only = [(name,) for name in resource.block.attributes if name.endswith("_wo")]
            paths = [*unsteady.get(key, ()), *resource.ignore_changes, *write_only]
            paths += [()] if change.action == "read" else [("provisioner",), ("connection",)]
            yield from ((key.address, instance, path) for path in paths)
    outputs = after.context.plan.outputs
    unknown = [("output", name) for name, output in outputs.items() if marks(decode(output.after_unknown))]
    for called in source.snapshot.modules:
        module = source.module(called)
        calls: ModulePath = tuple((name, None) for name in called.split(".") if name)
        for name, block in module.blocks.items() if module else ():
            if block.type == "provider" or (not called and name in unknown):
                yield f"the {block.type} {' '.join(block.labels)}", BlockInstance(calls, block), ()
