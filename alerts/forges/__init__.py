"""Clients of GitHub, GitLab and Gitea, behind one interface."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from tfwatch.alerts.forges.gitea import Gitea
from tfwatch.alerts.forges.github import GitHub
from tfwatch.alerts.forges.gitlab import GitLab
from tfwatch.alerts.forges.interface import ForgeClient
from tfwatch.alerts.sending import Deadline
from tfwatch.config.forges import ForgeAccount

CLIENTS: dict[str, type[ForgeClient]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


@contextmanager
def connect(account: ForgeAccount, repository: str, deadline: Deadline) -> Iterator[ForgeClient]:
    """All the calls in the block share the deadline."""
    client = CLIENTS[account.type](account, account.path_of(repository), deadline)
    with closing(client.api):
        yield client
