"""Pull requests and their comments, on GitHub, GitLab and Gitea."""

from collections.abc import Iterator
from contextlib import contextmanager

from tfwatch.alerts.forges import connect
from tfwatch.alerts.forges.pulls.github import GiteaPulls, GitHubPulls
from tfwatch.alerts.forges.pulls.gitlab import GitLabPulls
from tfwatch.alerts.forges.pulls.interface import Pulls
from tfwatch.alerts.sending import Deadline
from tfwatch.config.forges import ForgeAccount

CLIENTS: dict[str, type[Pulls]] = {"github": GitHubPulls, "gitlab": GitLabPulls, "gitea": GiteaPulls}


@contextmanager
def connect_pulls(account: ForgeAccount, repository: str, deadline: Deadline) -> Iterator[Pulls]:
    """`repository` is the address of its page. All the calls in the block share the deadline."""
    with connect(account, repository, deadline) as client:
        yield CLIENTS[account.type](client)
