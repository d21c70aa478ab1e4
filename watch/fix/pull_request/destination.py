"""The repository and the branch that a finding's source comes from."""

import threading
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line
from tfwatch.config.workspaces import Git
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.clone import UserClone
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.git.remote import Remote
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.fix.polled import repository_of
from tfwatch.watch.fix.target import find_target
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.select import locate

MAX_FILES_NAMED = 5


class Destination(Struct, frozen=True):
    group: str
    url: str  # Holds no credentials.
    ref: str  # As under `git`: HEAD is the default branch.
    commit: str | None = None  # Of a user's clone: the pushed commit whose source it has.


def find_destination(
    watcher: Watcher, resource: str, workspace: str | None, source: Path | None, patched: Sequence[str] = ()
) -> Destination:
    """A trial of source that the forge lacks would say nothing of the pull request, so that is refused."""
    target = find_target(watcher, resource, workspace)
    if target.row.origin == WorkspaceOrigin.HCP:
        return Destination(target.root.group, *repository_of(watcher, target.row, source))
    place = locate(watcher, target.row, source, Checkouts(watcher.home, threading.Event()), watcher.now())
    if place.git:
        return Destination(target.root.group, Remote.of(place.git).url, place.git.ref)
    if (top := repository_root(place.path)) is None:
        raise UserError(f"{place.path} is in no git repository. Without --pr, `fix` prints the patch.")
    clone = UserClone(top, watcher.home)
    url, commit = Remote.of(Git.model_construct(url=clone.url)).url, clone.pushed_commit()
    inside = [path for path in patched if not path.startswith("../")]
    if edits := clone.edits_since(commit, inside):
        raise UserError(
            f"{top} has edits that are not pushed, to {in_a_line(edits, MAX_FILES_NAMED)}. "
            "The trial would plan them, and the pull request would lack them. "
            "Push or stash them, or give a clean clone as --source."
        )
    return Destination(target.root.group, url, clone.ref, commit)
