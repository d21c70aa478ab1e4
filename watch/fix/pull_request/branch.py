"""A group's branch, which is made afresh on the watched one at each call."""

from tfwatch.config.errors import UserError
from tfwatch.config.home import slug
from tfwatch.engine.git.pushing import BranchCommit, PrivateClone
from tfwatch.plans.history import short_commit
from tfwatch.watch.fix.pull_request import text
from tfwatch.watch.fix.pull_request.destination import Destination
from tfwatch.watch.fix.result import CheckedPatch

PRINT_INSTEAD = "Without --pr, `fix` prints the patch."


class FixBranch:
    """As the forge has it now."""

    def __init__(self, clone: PrivateClone, destination: Destination) -> None:
        self._clone, self._destination = clone, destination
        default, commits = clone.branches()
        base = default if destination.ref == "HEAD" else destination.ref.removeprefix("refs/heads/")
        if base is None or base not in commits:
            raise UserError(
                f"{destination.url} has no branch {base or 'by default'} to open a pull request against. "
                f"Push that branch, or watch one instead of a tag or a commit. {PRINT_INSTEAD}"
            )
        # A group may span workspaces that follow different branches, and a pull request has one base.
        self.name = f"tfwatch/fix-{destination.group}" + ("" if base == default else f"-{slug(base)}")
        if self.name == default:
            raise UserError(f"{self.name} is the default branch, to which tfwatch never pushes.")
        self.base, self._base_tip, self.tip = base, commits[base], commits.get(self.name)
        clone.fetch([self._base_tip, *filter(None, [self.tip])])
        self._commits = clone.commits(self._base_tip, self.tip) if self.tip else []

    def check(self) -> None:
        """Whether it may be replaced, which includes whether the token may push."""
        if others := [short_commit(each.id) for each in self._commits if not each.is_own]:
            raise UserError(
                f"Someone has added to the branch {self.name} (commit {others[-1]}), "
                "so it and its pull request stay as they are. "
                f"Delete the branch to start afresh. {PRINT_INSTEAD}"
            )
        if self._destination.commit:
            self._require_pushed(self._destination.commit)
        self._clone.push(self._base_tip, self.name, replacing=self.tip, dry_run=True)

    def rebuild(self, patch: CheckedPatch, tried: str) -> tuple[list[BranchCommit], list[BranchCommit]]:
        """Put the patch on it. Returns the other findings' patches that it keeps, and those it drops."""
        self._require_pushed(tried)
        files, message = set(patch.report.files), text.commit_message(patch.report)
        if moved := sorted(files & self._clone.changed(tried, self._base_tip)):
            raise UserError(
                f"{moved[0]} has changed on {self.base} since {short_commit(tried)}, "
                "where the patch was tried. Pull if you plan from a clone, scan, and run this again."
            )
        others = [each for each in self._commits if not text.is_for(each.message, patch.report)]
        kept, dropped, tip = [], [], self._base_tip
        for earlier in others:
            if carried := self._carry(earlier, tip, files):
                kept.append(earlier)
                tip = carried
            elif self._differs(earlier, patch):
                dropped.append(earlier)
        if not (new := self._clone.commit(tip, patch.diff, message)):
            raise UserError(
                f"The patch does not apply to {self.base}. "
                "It may be for a file that git ignores or converts, "
                f"or one in a submodule or outside the repository. {PRINT_INSTEAD}"
            )
        if not self._is_like(new):
            self._clone.push(new, self.name, replacing=self.tip)
            self.tip = new
        return kept, dropped

    def _carry(self, earlier: BranchCommit, onto: str, patched: set[str]) -> str | None:
        """Its trial holds only while its files are as they were."""
        own = self._clone.changed(earlier.parent, earlier.id)
        if own & (patched | self._clone.changed(earlier.parent, onto)):
            return None
        return self._clone.commit(onto, self._clone.diff(earlier), earlier.message)

    def _differs(self, earlier: BranchCommit, patch: CheckedPatch) -> bool:
        """Workspaces that share the code get the same patch."""
        again = self._clone.commit(earlier.parent, patch.diff, earlier.message)
        return again is None or bool(self._clone.changed(earlier.id, again))

    def _is_like(self, commit: str) -> bool:
        """A push that changes nothing would still start pipelines and dismiss approvals."""
        commits = self._commits
        is_current = bool(commits) and commits[0].parent == self._base_tip
        return is_current and not self._clone.changed(commits[-1].id, commit)

    def _require_pushed(self, commit: str) -> None:
        if not self._clone.contains(self._base_tip, commit):
            raise UserError(
                f"The source is at commit {short_commit(commit)}, which is not on {self.base} "
                f"at {self._destination.url}. Push it, or check out the branch that it is on."
            )
