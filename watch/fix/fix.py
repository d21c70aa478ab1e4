"""From a resource that a user names to advice and a checked patch: a cure, or else a silencer."""

import threading
from pathlib import Path

from msgspec.structs import replace

from tfwatch.config.errors import UserError
from tfwatch.config.stop import Stop
from tfwatch.diagnosis.advice import advice, headline
from tfwatch.diagnosis.model import REAL, Key
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.patches import unified_diff
from tfwatch.plans.source import ResourceBlock
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch import phrases
from tfwatch.watch.fix.cure import CureSearch, NoCureError
from tfwatch.watch.fix.obstacles import may_be_cured, obstacle
from tfwatch.watch.fix.others import Others
from tfwatch.watch.fix.patch import NoPatchError, Patch
from tfwatch.watch.fix.polled import fix_polled
from tfwatch.watch.fix.report import effect, in_words
from tfwatch.watch.fix.result import CheckedPatch, PatchReport
from tfwatch.watch.fix.scratch import Copier, ScratchCopy, Tell
from tfwatch.watch.fix.silencer import SilencerSearch
from tfwatch.watch.fix.target import Target, find_target
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces.select import locate

_NEEDS_APPLY = "The change is planned one last time. Only an apply can show that it then stays away."


def fix(
    watcher: Watcher,
    resource: str,
    workspace: str | None,
    source: Path | None,
    tell: Tell,
    *,
    ignore: bool = False,
    stop: Stop | None = None,
) -> CheckedPatch:
    """The advice is told first, since it holds whether or not a patch comes of the plans."""
    target = find_target(watcher, resource, workspace)
    _advise(target, tell, ignore=ignore)
    stop = stop or threading.Event()
    planner = build_planner(watcher.config, watcher.home, stop)
    copier = Copier(watcher, planner, Checkouts(watcher.home, stop), watcher.now())
    planner.clear_leftovers()

    def attempt(copier: Copier, source: Path | None) -> CheckedPatch:
        return _Fixing(copier, target, source, lambda line: tell(watcher.mask(line))).run(ignore=ignore)

    try:  # Trial plans have their addresses as the engine writes them, passwords and all.
        if target.row.origin == WorkspaceOrigin.HCP:
            return fix_polled(copier, target.row, source, tell, stop, attempt)
        return attempt(copier, source)
    except NoPatchError as refusal:
        raise NoPatchError(watcher.mask(refusal.address), watcher.mask(refusal.reason)) from None


def _advise(target: Target, tell: Tell, *, ignore: bool) -> None:
    asked, root = target.asked, target.root
    # A real change is refused for what it is, whatever it follows.
    finding = asked if asked.diagnosis.verdict in REAL else root
    diagnosis = finding.diagnosis
    if finding is not asked:
        tell(f"{asked.address} follows from {root.address}, so that is the one to fix.")
    tell(f"{phrases.resource(finding.address, finding.deposed)} in {target.row.name}: {diagnosis.summary}")
    for line in (headline(diagnosis), *advice(diagnosis, on_hcp=target.row.origin == WorkspaceOrigin.HCP)):
        tell(line)
    if (reason := obstacle(diagnosis)) and (ignore or not may_be_cured(diagnosis)):
        raise NoPatchError(finding.address, reason)


class _Fixing:
    def __init__(self, copier: Copier, target: Target, source: Path | None, tell: Tell) -> None:
        self._copier, self._target, self._tell = copier, target, tell
        self._place = locate(copier.watcher, target.row, source, copier.checkouts, copier.began)
        self._passed_over: list[str] = []

    def run(self, *, ignore: bool) -> CheckedPatch:
        self._tell("Planning a scratch copy as it is.")
        with self._copier.copy(self._place, self._target.memory) as copy:
            key = copy.masks.in_plan(Key(self._target.root.address))
            resource = _require_phantom(copy, key)
            patch = (None if ignore else self._cure(copy, key, resource)) or self._silencer(
                copy, key, resource
            )
        others = Others(self._copier, self._target, self._place, copy.root, self._tell)
        try:
            others.run(patch)
        except NoPatchError as refusal:
            if patch.ignores:
                raise
            self._pass_over(refusal)
            self._require_no_obstacle()
            return self.run(ignore=True)
        return self._checked(patch, copy, key, others)

    def _cure(self, copy: ScratchCopy, key: Key, resource: ResourceBlock) -> Patch | None:
        try:
            patch = CureSearch(copy, key, resource).run(self._tell)
        except NoCureError as refusal:
            self._pass_over(refusal)
            return None
        return patch if patch and (patch.needs_apply or self._answers(copy, patch)) else None

    def _pass_over(self, refusal: NoPatchError) -> None:
        self._passed_over.append(f"No cure: {refusal.address} {refusal.reason}.")
        self._tell(self._passed_over[-1])

    def _require_no_obstacle(self) -> None:
        if reason := obstacle(self._target.root.diagnosis):
            raise NoPatchError(self._target.root.address, reason)

    def _silencer(self, copy: ScratchCopy, key: Key, resource: ResourceBlock) -> Patch:
        self._require_no_obstacle()
        patch = SilencerSearch(copy, key, resource).run(self._tell)
        if not self._answers(copy, patch):
            raise NoPatchError(
                self._target.asked.address,
                f"is still planned once {key.address} is silenced, so it has another cause as well. "
                "Name that root to get its patch, then scan and look at this one again",
            )
        return patch

    def _answers(self, copy: ScratchCopy, patch: Patch) -> bool:
        """A patch for the root is no answer if the cascade that was asked about goes on as before."""
        asked = self._target.asked.address
        key = copy.masks.in_plan(Key(asked))
        before, after = patch.before.changes.get(key), patch.after.changes.get(key)
        return asked == self._target.root.address or not (before and after and before.action == after.action)

    def _checked(self, patch: Patch, copy: ScratchCopy, key: Key, others: Others) -> CheckedPatch:
        name, finding = self._target.row.name, self._target.root
        warnings = [_NEEDS_APPLY] if patch.needs_apply else []
        report = PatchReport(
            workspace=name,
            address=finding.address,
            group=finding.group,
            diagnosis=finding.diagnosis,
            is_cure=not patch.ignores,
            summary=patch.summary,
            files=tuple(edit.path for edit in patch.edits),
            commit=copy.commit.id if copy.commit else None,
            trials=(effect(name, patch.before, patch.after, key), *others.trials),
            untried=tuple(others.untried),
            warnings=(*warnings, *patch.warnings, *others.warnings),
        )
        report = self._copier.watcher.mask.within(report)
        for line in in_words(report):
            self._tell(line)
        root = None if self._place.git else copy.root

        change = patch.before.changes[key]
        heading = f'resource "{change.type}" "{change.name}"' if patch.ignores else ""
        diff = b"".join(unified_diff(*edit, heading, patch.before.is_secret) for edit in patch.edits)
        passed_over = map(self._copier.watcher.mask, self._passed_over)
        return CheckedPatch(diff, root, replace(report, warnings=(*passed_over, *report.warnings)))


def _require_phantom(copy: ScratchCopy, key: Key) -> ResourceBlock:
    before = copy.before
    if not before.context.plan.has_state:
        raise UserError(
            "The scratch copy found no state. Check the workspace's backend settings, "
            "and that --source, if given, is the folder that has the state."
        )
    if key not in before.changes:
        raise NoPatchError(key.address, "has no change in a fresh plan. Run `tfwatch scan` to record that")
    if rival := before.losing_to(key):
        raise NoPatchError(
            key.address,
            f"is losing its fight with {rival}, and a patch would make that final. Give the value one owner",
        )
    if (resource := copy.source.resource(before.changes[key])) is None:
        raise NoPatchError(key.address, "is declared in a file that tfwatch could not parse")
    return resource
