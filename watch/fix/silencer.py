"""Find the narrowest `ignore_changes` that takes a phantom out of the plan, and nothing real with it."""

from collections.abc import Collection, Iterator
from functools import partial

from tfwatch.diagnosis.blame import changes_at
from tfwatch.diagnosis.model import Cause, Key, Verdict
from tfwatch.diagnosis.preview import Preview, is_real
from tfwatch.engine.runner import Refused
from tfwatch.plans.editing import add_ignores, file_to_edit
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.values import ValuePath, leaves, overlap
from tfwatch.watch.fix.entries import candidates, may_cover_more
from tfwatch.watch.fix.harm import Arguments, harm_of_ignoring
from tfwatch.watch.fix.obstacles import DOWNLOADED, GENERATED
from tfwatch.watch.fix.patch import NoPatchError, Patch
from tfwatch.watch.fix.report import shared_block
from tfwatch.watch.fix.scratch import ScratchCopy, Tell

# How the engine refuses an entry that does not fit the schema.
_BAD_ENTRY = r"ignore_changes|Cannot index a set|Invalid index|Unsupported attribute"


class SilencerSearch:
    def __init__(self, copy: ScratchCopy, key: Key, resource: ResourceBlock) -> None:
        self._copy, self._key, self._resource = copy, key, resource
        self._before, self._change = copy.before, copy.before.changes[key]
        if not self._before.phantom_paths(key):
            raise self._refusal("is no phantom in a fresh plan. Run `tfwatch scan` to record that")
        if self._change.action == "replace":
            self._require_sole_cause()
        name, unit = file_to_edit(resource), copy.source.snapshot.unit
        if (file := copy.file(name)) is None:
            raise self._refusal(GENERATED if unit and name in unit.generated else DOWNLOADED)
        self._path = file.path

    def run(self, progress: Tell) -> Patch:
        """A replacement is blamed only on what forces it, so its end can reveal a phantom update."""
        paths = self._before.phantom_paths(self._key)
        queue, tried = candidates(paths), set()
        while queue:
            if (entries := queue.pop(0)) in tried:
                continue
            tried.add(entries)
            progress(f"Trying ignore_changes = [{', '.join(entries)}].")
            if patch := self._attempt(entries, paths):
                if harm := patch.harm(self._copy, patch.after):  # A wider patch would do the same.
                    raise self._refusal(f"cannot be silenced: the patch {harm}")
                if self._is_settled(patch.after, paths):
                    return patch
                if revealed := self._revealed(patch.after, paths):
                    paths += revealed
                    queue = candidates(paths)
        names = " and ".join(dict.fromkeys(str(path[0]) for path in paths))
        raise self._refusal(f"is still planned with {names} ignored, so ignore_changes cannot help")

    def _require_sole_cause(self) -> None:
        for judged in self._before.judgements[self._key].answers:
            case, reason = judged
            name = self._before.name(self._key, case.value.path)
            if any(str(self._copy.trial.replica.folder) in str(leaf) for leaf in leaves(case.value.after)):
                raise self._refusal(f"has its own absolute path in {name}, so a copy cannot check a patch")
            if is_real(judged) and case.change.replace_paths:
                raise self._refusal(f"is also replaced for a real change to {name}. Apply that first")
            if reason.cause is Cause.CASCADE:
                raise self._refusal(f"is also replaced because of {reason.root}. Deal with that one first")

    def _attempt(self, entries: tuple[str, ...], paths: Collection[ValuePath]) -> Patch | None:
        labels = (self._change.type, self._change.name)
        edit = self._copy.edit(self._path, partial(add_ignores, self._path, labels=labels, entries=entries))
        try:
            after = self._copy.plan_with([edit])
        except Refused as refused:
            if refused.says(_BAD_ENTRY):
                return None
            raise
        return Patch(
            edits=(edit,),
            summary=f"Add {', '.join(entries)} to ignore_changes.",
            before=self._before,
            after=after,
            harm=partial(harm_of_ignoring, Arguments(labels, sorted({str(path[0]) for path in paths}))),
            ignores=entries,
            warnings=tuple(self._warnings(entries)),
        )

    def _warnings(self, entries: tuple[str, ...]) -> Iterator[str]:
        yield (
            "This silences the diff and does not cure its cause. "
            f"Once the object exists, no change to {' or '.join(entries)} will be planned: "
            "not one that you make, not one in anything that feeds it, and not one made outside Terraform."
        )
        for entry in may_cover_more(entries):
            yield f"If {entry} is in an object and not in a map, the engine ignores that whole object."
        if self._before.judgements[self._key].verdict is not Verdict.PHANTOM:
            yield "This phantom is only suspected. If the change is real, the patch hides it."
        yield from shared_block(self._before, self._key, self._resource)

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
