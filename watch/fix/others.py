"""Try a patch in the other workspaces that it reaches."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Git, Place, Workspace
from tfwatch.engine.failures import RunFailed, Skipped
from tfwatch.engine.git.identity import repository_id
from tfwatch.engine.git.local import repository_ids, repository_root
from tfwatch.engine.git.remote import Remote
from tfwatch.engine.runner import Refused
from tfwatch.storage import findings, workspaces
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.fix.harm import harm_to_terragrunt
from tfwatch.watch.fix.patch import NoPatchError, Patch
from tfwatch.watch.fix.report import effect
from tfwatch.watch.fix.result import Untried, WorkspaceTrial
from tfwatch.watch.fix.scratch import Copier, Tell
from tfwatch.watch.fix.target import Target, memory_of
from tfwatch.watch.workspaces.affected import is_affected
from tfwatch.watch.workspaces.select import unconfigured

MAX_OTHERS = 10


class _Reached(NamedTuple):
    workspace: Workspace
    root: Path | None  # Where the diff's paths start for it. None for the top of its checkout.


class Others:
    def __init__(self, copier: Copier, target: Target, place: Workspace, root: Path, tell: Tell) -> None:
        """`root` is where the diff's paths start, in the finding's own workspace."""
        self._copier, self._target, self._root, self._tell = copier, target, root, tell
        self._watcher = copier.watcher
        self._ids_at = cache(self._repository_ids)
        self._ids = {_id(place.git)} if place.git else self._ids_at(root)
        self.trials: list[WorkspaceTrial] = []
        self.untried: list[Untried] = []
        self.warnings: list[str] = []

    def run(self, patch: Patch) -> None:
        """Raises `NoPatchError` at the first that it would harm."""
        reached = sorted(self._reached(self._known(), patch), key=lambda each: each.workspace.name)
        for each in reached[:MAX_OTHERS]:
            self._tell(f"Trying it in {each.workspace.name}.")
            try:
                self._try(each, patch)
            except NoPatchError:
                raise
            except Skipped:
                self._skip(each.workspace.name, "Terragrunt's `exclude` skips it")
            except UserError as error:  # It may name this machine's paths, so the report does without it.
                self._tell(str(error))
                self._skip(each.workspace.name, "it could not be planned in a scratch copy")
        for each in reached[MAX_OTHERS:]:
            self._skip(each.workspace.name, f"past the limit of {MAX_OTHERS} other workspaces")

    def _try(self, reached: _Reached, patch: Patch) -> None:
        workspace, name = reached.workspace, reached.workspace.name
        roles.require_to_plan(self._watcher.config, [workspace])
        with self._copier.copy(workspace, memory_of(self._watcher, name), reached.root) as copy:
            edits = [edit for edit in patch.edits if copy.read(edit.path) is not None]
            if not edits or any(copy.read(edit.path) != edit.old for edit in edits):
                self._skip(name, "it has another version of the patched code")
                return
            if harm := harm_to_terragrunt(patch.rewritten, copy):
                raise self._refusal(name, harm)
            try:
                after = copy.plan_with(edits)
            except Refused:
                raise self._refusal(name, "makes the plan fail") from None
            if harm := patch.harm(copy, after):
                raise self._refusal(name, harm)
        self.trials.append(effect(name, copy.before, after))

    def _known(self) -> list[Workspace]:
        settings, copier, own = self._watcher.settings, self._copier, self._target.row.name
        estate = resolve(settings, copier.checkouts, fresh_since=copier.began)
        if not estate.is_whole:
            self.warnings.append(
                "Discovery had a problem, so the patch may reach more workspaces than these."
            )
        known = {each.name: each for each in estate.workspaces}
        with self._watcher.database.reading() as session:
            rows = workspaces.every(session)
            alike = findings.workspaces_of_group(session, self._target.root.group)
        for row in rows:
            if row.origin == WorkspaceOrigin.DIRECTORY and row.declared_in and not row.retired:
                with suppress(UserError):
                    known.setdefault(row.name, unconfigured(row.declared_in, settings.defaults, [row]))
        for row in alike:
            if row.name not in known and row.name != own:
                self._skip(row.name, "it has the same finding, but its code is not known here")
        return [each for name, each in known.items() if name != own]

    def _reached(self, known: Sequence[Workspace], patch: Patch) -> Iterator[_Reached]:
        """The same file counts in every clone and on every branch of its repository."""
        paths = [edit.path for edit in patch.edits]
        for workspace in known:
            if not workspace.git:
                top = repository_root(workspace.path)
                root = top if top and self._ids & self._ids_at(top) else self._root
                if is_affected(workspace, workspace.path, [root / path for path in paths]):
                    yield _Reached(workspace, root)
        for git in dict.fromkeys(each.git for each in known if each.git and _id(each.git) in self._ids):
            own = [each for each in known if each.git == git]
            try:
                with self._copier.checkouts.browse(Place(git=git), fresh_since=self._copier.began) as top:
                    files = [top / path for path in paths]
                    own = [each for each in own if is_affected(each, top / each.path, files)]
            except RunFailed:
                for each in own:
                    self._skip(each.name, "its code could not be fetched")
            else:
                yield from (_Reached(each, None) for each in own)

    def _repository_ids(self, top: Path) -> set[str]:
        try:
            return repository_ids(top, self._watcher.home)
        except RunFailed:  # Without git, a clone is only itself.
            return set()

    def _skip(self, workspace: str, reason: str) -> None:
        self.untried.append(Untried(workspace, reason))

    def _refusal(self, workspace: str, harm: str) -> NoPatchError:
        reason = f"shares code with the workspace {workspace}, where the patch {harm}"
        return NoPatchError(self._target.root.address, reason)


def _id(git: Git) -> str:
    return repository_id(Remote.of(git).url)
