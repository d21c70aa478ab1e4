"""GitLab's merge requests, and their notes."""

from msgspec import Struct

from tfwatch.alerts.forges.gitlab import GitLabUser
from tfwatch.alerts.forges.pulls.interface import Comment, Pull, Pulls

OPEN_STATES = ("opened", "locked")  # It is locked while it is being merged.


class GitLabMergeRequest(Struct):
    iid: int
    title: str
    state: str
    author: GitLabUser
    target_branch: str
    source_project_id: int | None  # None once a fork has been deleted.
    target_project_id: int
    web_url: str
    description: str | None = None

    def plain(self) -> Pull:
        return Pull(
            number=self.iid,
            author=self.author.username,
            title=self.title,
            body=self.description or "",
            base=self.target_branch,
            is_merged=self.state == "merged",
            url=self.web_url,
        )


class GitLabNote(Struct):
    id: int
    author: GitLabUser
    body: str
    system: bool  # GitLab's own record of an event.


class GitLabPulls(Pulls):
    collection = "merge_requests"

    def open_from(self, branch: str) -> list[Pull]:
        return [each.plain() for each in self._from(branch) if each.state in OPEN_STATES]

    def closed_from(self, branch: str, author: str) -> list[Pull]:
        return [each.plain() for each in self._from(branch, author) if each.state not in OPEN_STATES]

    def create(self, branch: str, base: str, title: str, body: str) -> Pull:
        reply = self.api.send(
            "POST", self.path, source_branch=branch, target_branch=base, title=title, description=body
        )
        return reply.read(GitLabMergeRequest).plain()

    def edit(self, number: int, title: str, body: str) -> Pull:
        reply = self.api.send("PUT", f"{self.path}/{number}", title=title, description=body)
        return reply.read(GitLabMergeRequest).plain()

    def comments(self, number: int) -> list[Comment]:
        notes = self._every(f"{self.path}/{number}/notes", list[GitLabNote], sort="asc", per_page=100)
        return [Comment(note.id, note.author.username, note.body) for note in notes if not note.system]

    def add_comment(self, number: int, body: str) -> None:
        self.api.send("POST", f"{self.path}/{number}/notes", body=body)

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        self.api.send("PUT", f"{self.path}/{number}/notes/{comment_id}", body=body)

    def _from(self, branch: str, author: str | None = None) -> list[GitLabMergeRequest]:
        found = self._every(
            self.path, list[GitLabMergeRequest], source_branch=branch, author_username=author, per_page=100
        )
        return [each for each in found if each.source_project_id == each.target_project_id]
