"""Open a group's pull request, or bring it up to date."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from tfwatch.alerts.forges.pulls import connect_pulls
from tfwatch.alerts.forges.pulls.interface import Pull, Pulls
from tfwatch.alerts.forges.remotes import find_repository
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.errors import UserError
from tfwatch.config.forges import ForgeAccount
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Git
from tfwatch.engine.git.pushing import PrivateClone, private_clone
from tfwatch.watch.fix.pull_request import text
from tfwatch.watch.fix.pull_request.branch import PRINT_INSTEAD, FixBranch
from tfwatch.watch.fix.pull_request.destination import Destination
from tfwatch.watch.fix.result import CheckedPatch

API_SECONDS = 120


class PullState(NamedTuple):
    branch: FixBranch
    open: Pull | None
    declined: Pull | None  # Closed without a merge, and its branch deleted.


@dataclass(frozen=True)
class Proposal:
    destination: Destination
    account: ForgeAccount
    repository: str
    clone: PrivateClone

    def check(self) -> None:
        """Whatever can fail without a patch, so that it does so before the trial."""
        with self._pulls() as pulls:
            pulls.check_writing()
        self._look()

    def submit(self, patch: CheckedPatch, tell: Callable[[str], None]) -> str:
        """Returns the pull request's address. A trial takes a while, so everything is looked at again."""
        tried = self.destination.commit or patch.report.commit
        if tried is None or patch.report.group != self.destination.group:
            raise UserError("The finding changed during the trial. Run this again.")
        branch, pull, declined = self._look()
        before = branch.tip
        kept, dropped = branch.rebuild(patch, tried)
        for commit in dropped if pull else ():
            tell(f"Dropped an earlier patch, whose files have changed: {text.subject(commit.message)}")
        if declined:
            tell(f"{declined.url} was closed and its branch deleted, so this is a new pull request.")
        if branch.tip != before:
            tell(f"Pushed {branch.name} to {self.repository}.")
        title, body = (
            text.title(patch.report),
            text.body(patch.report, tried, [each.message for each in kept]),
        )
        with self._pulls() as pulls:
            if pull is None:
                pull = pulls.create(branch.name, branch.base, title, body)
                tell(f"Opened a pull request against {branch.base}.")
            elif (pull.title, pull.body) != (title, body):
                pulls.edit(pull.number, title, body)
                tell("Updated the pull request.")
            else:
                tell("The pull request is up to date.")
        return pull.url

    def _look(self) -> PullState:
        branch, marker = FixBranch(self.clone, self.destination), text.marker(self.destination.group)
        with self._pulls() as pulls:
            login, still_open = pulls.client.login(), pulls.open_from(branch.name)
            closed = [] if still_open else pulls.closed_from(branch.name, login)
        for pull in still_open:
            if (pull.author, pull.base) != (login, branch.base) or not pull.body.startswith(marker):
                raise UserError(
                    f"{pull.url} is open from the branch {branch.name}, and another account opened it or "
                    f"someone has rewritten it, so it stays as it is. {PRINT_INSTEAD}"
                )
        declined = closed[0] if closed and not closed[0].is_merged else None
        if declined and branch.tip:
            raise UserError(
                f"{declined.url} was closed without a merge, so tfwatch opens no other. "
                f"Reopen it to have it updated, or delete the branch {branch.name} to start afresh."
            )
        branch.check()
        return PullState(branch, next(iter(still_open), None), declined)

    @contextmanager
    def _pulls(self) -> Iterator[Pulls]:
        try:
            with connect_pulls(self.account, self.repository, Deadline(API_SECONDS)) as pulls:
                yield pulls
        except UndeliveredError as error:
            raise UserError(f"Cannot write pull requests at {self.repository}: {error}.") from None


@contextmanager
def proposal(destination: Destination, forges: Sequence[ForgeAccount], home: Home) -> Iterator[Proposal]:
    try:
        account, repository = find_repository(destination.url, forges)
    except ValueError as error:
        raise UserError(f"Cannot open a pull request for {destination.url}: {error}.") from None
    # The address is made from the account's, so the token goes to no other host.
    with private_clone(Git(url=f"{repository}.git", token=account.token), home) as clone:
        yield Proposal(destination, account, repository, clone)
