"""GitLab.com and self-managed GitLab."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import ClassVar
from urllib.parse import quote

from msgspec import Struct

from tfwatch.alerts.forges.api import Api
from tfwatch.alerts.forges.interface import ForgeClient, Issue, IssuePage, timestamp
from tfwatch.alerts.sending import Deadline
from tfwatch.config.forges import ForgeAccount

STATE_EVENTS = {True: "reopen", False: "close", None: None}


class GitLabUser(Struct):
    username: str


class GitLabIssue(Struct):
    iid: int
    state: str
    author: GitLabUser
    description: str | None = None

    def plain(self) -> Issue:
        return Issue(self.iid, self.author.username, self.description or "", self.state == "opened")


class GitLab(ForgeClient):
    write_limits: ClassVar[Mapping[timedelta, int]] = {timedelta(minutes=1): 150}  # GitLab.com allows 200.

    def __init__(self, account: ForgeAccount, repository: str, deadline: Deadline) -> None:
        self.api = Api(f"{account.url}/api/v4", {"PRIVATE-TOKEN": account.token.get_secret_value()}, deadline)
        self.path = f"/projects/{quote(repository, safe='')}"

    def login(self) -> str:
        return self.api.get("/user").read(GitLabUser).username

    def issues(self, author: str, since: datetime | None, page: int) -> IssuePage:
        reply = self.api.get(
            f"{self.path}/issues",
            state="all",
            author_username=author,
            updated_after=timestamp(since),
            per_page=100,
            page=page,
        )
        return IssuePage(
            [each.plain() for each in reply.read(list[GitLabIssue])], reply.has_next_page, reply.date
        )

    def issue(self, number: int) -> Issue:
        return self.api.get(f"{self.path}/issues/{number}").read(GitLabIssue).plain()

    def create_issue(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        reply = self.api.send("POST", f"{self.path}/issues", title=title, description=body, labels=labels)
        return reply.read(GitLabIssue).plain()

    def edit_issue(
        self, number: int, body: str, title: str | None = None, is_open: bool | None = None
    ) -> Issue:
        reply = self.api.send(
            "PUT",
            f"{self.path}/issues/{number}",
            title=title,
            description=body,
            state_event=STATE_EVENTS[is_open],
        )
        return reply.read(GitLabIssue).plain()
