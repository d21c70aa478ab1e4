"""Gitea, whose API is modelled on GitHub's."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count

from msgspec import Struct

from tfwatch.alerts.forges.api import Api, StatusError
from tfwatch.alerts.forges.github import GitHubLike, GitHubUser
from tfwatch.alerts.forges.interface import Issue, IssuePage, timestamp
from tfwatch.alerts.sending import Deadline
from tfwatch.config.forges import ForgeAccount

PAGE_SIZE = 50
LABEL_COLOUR = "#7b42bc"


class GiteaLabel(Struct):
    id: int
    name: str


class Gitea(GitHubLike):
    def __init__(self, account: ForgeAccount, repository: str, deadline: Deadline) -> None:
        headers = {"Authorization": f"token {account.token.get_secret_value()}"}
        self.api, self.path = Api(f"{account.url}/api/v1", headers, deadline), f"/repos/{repository}"
        self._owner = repository.partition("/")[0]
        self._label_ids: dict[str, int] = {}

    def login(self) -> str:
        return self.api.get("/user").read(GitHubUser).login

    def issues(self, author: str, since: datetime | None, page: int) -> IssuePage:
        return self._page(
            type="issues", created_by=author, since=timestamp(since), limit=PAGE_SIZE, page=page
        )

    def create_issue(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        return self._create(title, body, [self._label_id(name) for name in labels])

    def _label_id(self, name: str) -> int:
        """The other forges take a label by its name, and make it if need be."""
        if name not in self._label_ids:
            with suppress(StatusError):  # The owner may be a user, or out of the token's scope.
                self._read_labels(f"/orgs/{self._owner}/labels")
            self._read_labels(f"{self.path}/labels")
        if name not in self._label_ids:
            made = self.api.send("POST", f"{self.path}/labels", name=name, color=LABEL_COLOUR)
            self._label_ids[name] = made.read(GiteaLabel).id
        return self._label_ids[name]

    def _read_labels(self, path: str) -> None:
        """These lists have no `Link` to a next page."""
        for page in count(1):
            if not (labels := self.api.get(path, limit=PAGE_SIZE, page=page).read(list[GiteaLabel])):
                return
            self._label_ids |= {label.name: label.id for label in labels}
