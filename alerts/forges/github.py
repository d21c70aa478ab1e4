"""GitHub, GitHub Enterprise Cloud and GitHub Enterprise Server."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import ClassVar
from urllib.parse import urlsplit

from msgspec import Struct

from tfwatch.alerts.forges.api import Api, StatusError
from tfwatch.alerts.forges.interface import ForgeClient, Issue, IssuePage, timestamp
from tfwatch.alerts.sending import Deadline
from tfwatch.config.forges import ForgeAccount

STATES = {True: "open", False: "closed", None: None}


class GitHubUser(Struct):
    login: str


class GitHubIssue(Struct):
    number: int
    state: str
    user: GitHubUser | None  # None once the account has been deleted.
    body: str | None = None
    pull_request: object = None

    def plain(self) -> Issue:
        return Issue(self.number, self.user.login if self.user else "", self.body or "", self.state == "open")


class _Viewer(Struct):
    viewer: GitHubUser


class _ViewerAnswer(Struct):
    data: _Viewer


class GitHubLike(ForgeClient):
    """What Gitea has copied."""

    def issue(self, number: int) -> Issue:
        return self.api.get(f"{self.path}/issues/{number}").read(GitHubIssue).plain()

    def edit_issue(
        self, number: int, body: str, title: str | None = None, is_open: bool | None = None
    ) -> Issue:
        reply = self.api.send(
            "PATCH", f"{self.path}/issues/{number}", title=title, body=body, state=STATES[is_open]
        )
        return reply.read(GitHubIssue).plain()

    def _page(self, **query: str | int | None) -> IssuePage:
        reply = self.api.get(f"{self.path}/issues", state="all", **query)
        found = [each.plain() for each in reply.read(list[GitHubIssue]) if each.pull_request is None]
        return IssuePage(found, reply.has_next_page, reply.date)

    def _create(self, title: str, body: str, labels: Sequence[str | int]) -> Issue:
        reply = self.api.send("POST", f"{self.path}/issues", title=title, body=body, labels=labels)
        return reply.read(GitHubIssue).plain()


class GitHub(GitHubLike):
    # GitHub allows 80 and 500.
    write_limits: ClassVar[Mapping[timedelta, int]] = {timedelta(minutes=1): 60, timedelta(hours=1): 400}

    def __init__(self, account: ForgeAccount, repository: str, deadline: Deadline) -> None:
        url, self._rest = endpoint(account.url)
        headers = {
            "Authorization": f"Bearer {account.token.get_secret_value()}",
            "Accept": "application/vnd.github+json",
        }
        self.api, self.path = Api(url, headers, deadline), f"{self._rest}/repos/{repository}"

    def login(self) -> str:
        try:
            return self.api.get(f"{self._rest}/user").read(GitHubUser).login
        except StatusError as error:
            if error.status != 403:
                raise
        # An app's token, such as that of GitHub Actions, is no user's. Only GraphQL says whose it is.
        answer = self.api.send("POST", "/graphql", query="query { viewer { login } }").read(_ViewerAnswer)
        return answer.data.viewer.login.removesuffix("[bot]") + "[bot]"

    def issues(self, author: str, since: datetime | None, page: int) -> IssuePage:
        return self._page(creator=author, since=timestamp(since), per_page=100, page=page)

    def create_issue(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        return self._create(title, body, labels)


def endpoint(url: str) -> tuple[str, str]:
    """Where the APIs are, and the path of the REST one below that."""
    host = urlsplit(url).netloc
    is_hosted = host == "github.com" or host.endswith(".ghe.com")
    return (f"https://api.{host}", "") if is_hosted else (f"{url}/api", "/v3")
