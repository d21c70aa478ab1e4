"""From a resource that a user names to advice and a checked patch."""

import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tfwatch.config.stop import Stop
from tfwatch.diagnosis.advice import advice, headline
from tfwatch.diagnosis.model import Key, Verdict
from tfwatch.diagnosis.plan_masks import PlanMasks
from tfwatch.diagnosis.preview import Preview
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.trial.planning import trial
from tfwatch.plans.patches import unified_diff
from tfwatch.watch import phrases
from tfwatch.watch.fix.obstacles import obstacle
from tfwatch.watch.fix.report import report
from tfwatch.watch.fix.result import CheckedPatch, PatchReport, WorkspaceTrial
from tfwatch.watch.fix.search import NoPatchError, Patch, Search
from tfwatch.watch.fix.target import Target, find_target
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces.select import locate

Tell = Callable[[str], None]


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
    _advise(target, tell)
    try:
        return _patch(
            watcher, target, source, lambda line: tell(watcher.mask(line)), stop or threading.Event()
        )
    except NoPatchError as refusal:
        raise NoPatchError(watcher.mask(refusal.address), watcher.mask(refusal.reason)) from None


def _patch(watcher: Watcher, target: Target, source: Path | None, tell: Tell, stop: Stop) -> CheckedPatch:
    """Trial plans have their addresses as the engine writes them, passwords and all."""
    began = watcher.now()
    checkouts = Checkouts(watcher.home, stop)
    planner = build_planner(watcher.config, watcher.home, stop)
    place = locate(watcher, target.row, source, checkouts, began)
    preview = partial(
        Preview, at=began, fingerprinter=watcher.fingerprinter, recurrence=watcher.settings.recurrence
    )
    planner.clear_leftovers()
    with (
        checkouts.open(place, fresh_since=began) as tree,
        planner.job(place, tree.directory, tree.env) as job,
        trial(job) as copy,
    ):
        tell("Planning a scratch copy as it is.")
        baseline = copy.plan()  # A copy has paths of its own, so only its own plans can be compared.
        masks = PlanMasks(baseline.plan, target.memory, watcher.mask)
        key = masks.in_plan(Key(target.root.address))
        patch = Search(copy, job.directory, key, baseline, partial(preview, memory=masks.memory)).run(tell)
    _require_asked(masks.in_plan(Key(target.asked.address)), key.address, patch)
    for line in report(patch, key, job.directory):
        tell(line)
    base = repository_root(job.directory) or job.directory
    path = os.path.relpath(patch.file, base)
    where = (
        f"a clone that is on {phrases.short_commit(tree.commit.id)}" if place.git and tree.commit else base
    )
    tell(f"Apply it with `git apply{' --unsafe-paths' * path.startswith('../')}` in {where}.")
    heading = 'resource "{}" "{}"'.format(*patch.resource.block.labels)
    diff = unified_diff(path, patch.old, patch.new, heading, patch.before.is_secret)
    gone = [
        watcher.mask(f"{change.action} {phrases.resource(*each)}")
        for each, change in patch.before.changes.items()
        if each not in patch.after.changes
    ]
    account = PatchReport(
        workspace=target.row.name,
        address=target.root.address,
        group=target.root.group,
        diagnosis=target.root.diagnosis,
        is_cure=False,
        summary=f"Add {', '.join(patch.entries)} to ignore_changes.",
        files=(path,),
        commit=tree.commit.id if tree.commit else None,
        trials=(WorkspaceTrial(target.row.name, tuple(gone)),),
    )
    return CheckedPatch(diff, None if place.git else base, account)


def _advise(target: Target, tell: Tell) -> None:
    asked, root = target.asked, target.root
    # A real change is refused for what it is, whatever it follows.
    finding = asked if asked.diagnosis.verdict in (Verdict.PENDING, Verdict.DRIFT) else root
    diagnosis = finding.diagnosis
    if finding is not asked:
        tell(f"{asked.address} follows from {root.address}, so that is the one to fix.")
    tell(f"{phrases.resource(finding.address, finding.deposed)} in {target.row.name}: {diagnosis.summary}")
    for line in (headline(diagnosis), *advice(diagnosis)):
        tell(line)
    if reason := obstacle(diagnosis):
        raise NoPatchError(finding.address, reason)


def _require_asked(key: Key, root: str, patch: Patch) -> None:
    """A patch for the root is no answer if the cascade that was asked about goes on as before."""
    before, after = patch.before.changes.get(key), patch.after.changes.get(key)
    if key.address != root and before and after and before.action == after.action:
        raise NoPatchError(
            key.address,
            f"is still planned once {root} is silenced, so it has another cause as well. "
            "Name that root to get its patch, then scan and look at this one again",
        )
