"""Pull requests on GitHub, and on Gitea, which only lists them differently."""

from msgspec import Struct

from tfwatch.alerts.forges.gitea import PAGE_SIZE
from tfwatch.alerts.forges.github import GitHubUser
from tfwatch.alerts.forges.pulls.interface import Comment, Pull, Pulls
from tfwatch.alerts.sending import UndeliveredError


class GitHubRepository(Struct):
    id: int


class GitHubBranch(Struct):
    ref: str
    label: str | None = None
    repo: GitHubRepository | None = None  # None once a fork has been deleted.


class GitHubPull(Struct):
    number: int
    title: str
    html_url: str
    head: GitHubBranch
    base: GitHubBranch
    user: GitHubUser | None
    body: str | None = None
    merged_at: str | None = None

    def plain(self) -> Pull:
        return Pull(
            number=self.number,
            author=self.user.login if self.user else "",
            title=self.title,
            body=self.body or "",
            base=self.base.ref,
            is_merged=self.merged_at is not None,
            url=self.html_url,
        )


class GitHubComment(Struct):
    id: int
    user: GitHubUser | None
    body: str = ""

    def plain(self) -> Comment:
        return Comment(self.id, self.user.login if self.user else "", self.body)


class GitHubPulls(Pulls):
    def open_from(self, branch: str) -> list[Pull]:
        return self._from(branch, "open")

    def closed_from(self, branch: str, author: str) -> list[Pull]:
        return [pull for pull in self._from(branch, "closed", author) if pull.author == author]

    def create(self, branch: str, base: str, title: str, body: str) -> Pull:
        reply = self.api.send("POST", self.path, head=branch, base=base, title=title, body=body)
        return reply.read(GitHubPull).plain()

    def edit(self, number: int, title: str, body: str) -> Pull:
        return (
            self.api.send("PATCH", f"{self.path}/{number}", title=title, body=body).read(GitHubPull).plain()
        )

    def comments(self, number: int) -> list[Comment]:
        path = f"{self.client.path}/issues/{number}/comments"
        return [each.plain() for each in self._every(path, list[GitHubComment], per_page=100)]

    def add_comment(self, number: int, body: str) -> None:
        self.api.send("POST", f"{self.client.path}/issues/{number}/comments", body=body)

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        self.api.send("PATCH", f"{self.client.path}/issues/comments/{comment_id}", body=body)

    def _from(self, branch: str, state: str, author: str | None = None) -> list[Pull]:
        found = [
            each.plain() for each in self._list(branch, state, author) if each.head.repo == each.base.repo
        ]
        return sorted(found, reverse=True)

    def _list(self, branch: str, state: str, author: str | None) -> list[GitHubPull]:
        owner = self.client.path.split("/")[-2]
        found = self._every(self.path, list[GitHubPull], state=state, head=f"{owner}:{branch}", per_page=100)
        return [each for each in found if each.head.ref == branch]


class GiteaPermissions(Struct):
    push: bool


class GiteaAccess(Struct):
    permissions: GiteaPermissions


class GiteaPulls(GitHubPulls):
    def check_writing(self) -> None:
        """It lets any reader begin a push, so git's dry run does not find one out."""
        super().check_writing()
        if not self.api.get(self.client.path).read(GiteaAccess).permissions.push:
            raise UndeliveredError("the `token`'s account may not push there; give it write access")

    def _list(self, branch: str, state: str, author: str | None) -> list[GitHubPull]:
        """It has no filter by branch. Once a branch is deleted, only the label keeps its name."""
        found = self._every(self.path, list[GitHubPull], state=state, poster=author, limit=PAGE_SIZE)
        return [each for each in found if each.head.label == branch]
