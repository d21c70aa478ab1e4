"""Find the narrowest patch that takes a phantom out of the plan, and nothing real with it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.diagnosis.blame import changes_at
from tfwatch.diagnosis.model import Cause, Key
from tfwatch.diagnosis.preview import Preview, is_real
from tfwatch.engine.runner import Refused
from tfwatch.engine.trial.planning import Trial
from tfwatch.plans.capture import Capture
from tfwatch.plans.editing import add_ignores, file_to_edit
from tfwatch.plans.model import Change
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.values import ValuePath, leaves, overlap
from tfwatch.watch.fix.entries import candidates

# How the engine refuses an entry that does not fit the schema.
_BAD_ENTRY = r"ignore_changes|Cannot index a set|Invalid index|Unsupported attribute"


class NoPatchError(UserError):
    def __init__(self, address: str, reason: str) -> None:
        super().__init__(f"No patch: {address} {reason}.")
        self.address, self.reason = address, reason


@dataclass(frozen=True)
class Patch:
    file: Path  # The user's, with links resolved.
    old: bytes
    new: bytes
    entries: tuple[str, ...]
    resource: ResourceBlock
    before: Preview
    after: Preview


class Search:
    def __init__(
        self, trial: Trial, directory: Path, key: Key, baseline: Capture, read: Callable[[Capture], Preview]
    ) -> None:
        self._trial, self._key, self._read = trial, key, read
        self._before = read(baseline)
        self._change = self._require_phantom()
        self._resource = self._require_source()
        self._name = file_to_edit(self._resource)
        self._file = (directory / self._name).resolve()
        self._old = trial.read(self._file)
        self._keeps_format = trial.formatted(self._name, self._old) == self._old

    def run(self, progress: Callable[[str], None]) -> Patch:
        """A replacement is blamed only on what forces it, so its end can reveal a phantom update."""
        paths = self._before.phantom_paths(self._key)
        queue, tried = candidates(paths), set()
        while queue:
            if (entries := queue.pop(0)) in tried:
                continue
            tried.add(entries)
            progress(f"Trying ignore_changes = [{', '.join(entries)}].")
            if patch := self._attempt(entries):
                self._refuse_harm(patch.after, paths)
                if self._is_settled(patch.after, paths):
                    return patch
                if revealed := self._revealed(patch.after, paths):
                    paths += revealed
                    queue = candidates(paths)
        names = " and ".join(dict.fromkeys(str(path[0]) for path in paths))
        raise self._refusal(f"is still planned with {names} ignored, so ignore_changes cannot help")

    def _require_phantom(self) -> Change:
        before, key = self._before, self._key
        if not before.context.plan.has_state:
            raise UserError(
                "The scratch copy found no state. Check the workspace's backend settings, "
                "and that --source, if given, is the folder that has the state."
            )
        if key not in before.changes:
            raise self._refusal("has no change in a fresh plan. Run `tfwatch scan` to record that")
        if not before.phantom_paths(key):
            raise self._refusal("is no phantom in a fresh plan. Run `tfwatch scan` to record that")
        if rival := before.losing_to(key):
            raise self._refusal(
                f"is losing its fight with {rival}, and ignore_changes would make that final. "
                "Give the value one owner"
            )
        if before.changes[key].action == "replace":
            self._require_sole_cause()
        return before.changes[key]

    def _require_sole_cause(self) -> None:
        for judged in self._before.judgements[self._key].answers:
            case, reason = judged
            name = self._before.name(self._key, case.value.path)
            if any(str(self._trial.replica.folder) in str(leaf) for leaf in leaves(case.value.after)):
                raise self._refusal(f"has its own absolute path in {name}, so a copy cannot check a patch")
            if is_real(judged) and case.change.replace_paths:
                raise self._refusal(f"is also replaced for a real change to {name}. Apply that first")
            if reason.cause is Cause.CASCADE:
                raise self._refusal(f"is also replaced because of {reason.root}. Deal with that one first")

    def _require_source(self) -> ResourceBlock:
        resource = self._before.context.tracer.source.resource(self._change)
        if resource is None:
            raise self._refusal("is declared in a file that tfwatch could not parse")
        if resource.module.downloaded:
            raise self._refusal(
                "is in a downloaded module, and a caller cannot set its lifecycle. "
                "Change what you pass to the module, or mend the module at its source"
            )
        return resource

    def _attempt(self, entries: tuple[str, ...]) -> Patch | None:
        new = add_ignores(self._name, self._old, (self._change.type, self._change.name), entries)
        if self._keeps_format:  # A longer line can move the comments that are aligned with it.
            new = self._trial.formatted(self._name, new)
        self._trial.write(self._file, new)
        try:
            capture = self._trial.plan()
        except Refused as refused:
            if refused.says(_BAD_ENTRY):
                return None
            raise
        if capture.serial != self._before.context.capture.serial:
            raise UserError("The state was written during the trial. Try again once that apply is over.")
        return Patch(self._file, self._old, new, entries, self._resource, self._before, self._read(capture))

    def _refuse_harm(self, after: Preview, paths: Collection[ValuePath]) -> None:
        """A wider patch would do the same harm, so the search ends here."""
        before, attributes = self._before, {path[0] for path in paths}
        for key, change in before.changes.items():
            left = after.changes.get(key)
            gone = [] if left else before.judgements[key].answers
            hidden = [judged.case.value.path for judged in gone if is_real(judged)]
            if self._shares_block(change):
                hidden += [
                    p for p in before.real_paths(key, attributes) if not (left and changes_at(left, p))
                ]
            if hidden:
                what = f"{before.name(key, hidden[0])} of {key.address}" if hidden[0] else key.address
                raise self._refusal(f"would take a real change with it, to {what}. Apply that first")
        for key, change in after.changes.items():
            earlier = before.changes.get(key)
            if not earlier or (earlier.action != change.action and change.action != "update"):
                raise self._refusal(
                    f"could be silenced, but a new change appears: {change.action} {key.address}"
                )

    def _shares_block(self, change: Change) -> bool:
        resource = self._before.context.tracer.source.resource(change)
        return resource is not None and resource.block is self._resource.block

    def _is_settled(self, after: Preview, paths: Collection[ValuePath]) -> bool:
        """What is left may be an update, if that is wholly about other values."""
        if (left := after.changes.get(self._key)) is None:
            return True
        if left.action != "update" or any(changes_at(left, path) for path in paths):
            return False
        answers = after.judgements[self._key].answers
        return not after.phantom_paths(self._key) and all(case.value.path for case, _ in answers)

    def _revealed(self, after: Preview, paths: Collection[ValuePath]) -> list[ValuePath]:
        left = after.changes.get(self._key)
        found = after.phantom_paths(self._key) if left and left.action == "update" else []
        return [path for path in found if not any(overlap(path, known) for known in paths)]

    def _refusal(self, reason: str) -> NoPatchError:
        return NoPatchError(self._key.address, reason)
