"""Check every workspace that a branch affects, side by side, and give one answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.waiting import next_in
from tfwatch.engine.failures import RunFailed, Skipped
from tfwatch.engine.git.branch import BranchDiff, diff_branch
from tfwatch.engine.git.export import exported
from tfwatch.watch.check.baselines import BaseRevision
from tfwatch.watch.check.check import leaving_no_home
from tfwatch.watch.check.checker import Checker, CheckRequest
from tfwatch.watch.check.checkout import localised
from tfwatch.watch.check.selection import AffectedWorkspace, Selection, select
from tfwatch.watch.check.views import Checked, CheckedBranch, CheckedGroup, CheckedWorkspace

# Hears how many workspaces there are, of one that has ended, and the whole of its error.
Tell = Callable[[int, CheckedWorkspace, str], None]


@dataclass(frozen=True)
class _Ended:
    workspace: CheckedWorkspace
    checked: Checked | None = None
    detail: str = ""


def check_changed(request: CheckRequest, base: str, config: Config, home: Home, tell: Tell) -> CheckedBranch:
    with leaving_no_home(home) as home:
        diff = diff_branch(request.target or Path(), base, home)
        checker = Checker(request, localised(config, diff.top, home), home)
        with exported(diff.top, diff.merge_base, home) as tree:
            selection = select(request, config, diff, tree, home)
            roles.require_to_plan(checker.config, [each.now for each in selection.workspaces if each.now])
            check = partial(_check, checker, base, diff.top, tree)
            ended = _side_by_side(checker, selection.workspaces, check, tell)
    return _answer(ended, base, diff, selection)


def _side_by_side(
    checker: Checker,
    found: Sequence[AffectedWorkspace],
    check: Callable[[AffectedWorkspace], _Ended],
    tell: Tell,
) -> list[_Ended]:
    ended: SimpleQueue[Future[_Ended]] = SimpleQueue()
    with ThreadPoolExecutor(checker.config.settings.concurrency) as pool:
        try:
            futures = [pool.submit(check, each) for each in found]
            for future in futures:
                future.add_done_callback(ended.put)
            for _ in futures:
                last = next_in(ended).result()
                tell(len(found), last.workspace, last.detail)
        except BaseException:
            checker.stop.set()
            raise
    return [future.result() for future in futures]


def _check(checker: Checker, base: str, top: Path, tree: Path, each: AffectedWorkspace) -> _Ended:
    directory = each.directory.relative_to(top).as_posix()
    view = partial(CheckedWorkspace, name=each.name, directory=directory, added=each.before is None)
    if each.now is None:
        return _Ended(view(result="removed"))
    folder = tree / each.before.path.relative_to(top) if each.before else None
    try:
        checked = checker.check_directory(each.directory, each.now, BaseRevision(base, folder, each.before))
    except Skipped:
        return _Ended(view(result="skipped"))
    except RunFailed as failed:
        failure = failed.failure
        return _Ended(
            view(result="error", error=failure.message, advice=failure.advice), detail=failed.detail
        )
    except (UserError, OSError) as refusal:
        return _Ended(view(result="error", error=str(refusal)))
    ended = view(
        result="passed" if checked.passed else "failed", partial=checked.partial, counts=checked.counts
    )
    return _Ended(ended, checked)


def _answer(ended: Sequence[_Ended], base: str, diff: BranchDiff, selection: Selection) -> CheckedBranch:
    problems, warnings = selection.problems, selection.warnings
    checks = [(each.workspace.name, each.checked) for each in ended if each.checked]
    findings = sorted((f for _, checked in checks for f in checked.findings), key=lambda f: f.order)
    return CheckedBranch(
        passed=not problems and all(each.workspace.result not in ("failed", "error") for each in ended),
        partial=any(checked.partial for _, checked in checks),
        directory=".",
        baseline=base,
        merge_base=diff.merge_base,
        counts=sum((Counter(checked.counts) for _, checked in checks), Counter()),
        findings=findings,
        warnings=[*warnings, *(f"{name}: {text}" for name, checked in checks for text in checked.warnings)],
        workspaces=[each.workspace for each in ended],
        groups=CheckedGroup.all_of(findings),
        problems=problems,
    )
