"""A repository's pull requests, which tests look at alike on a real Gitea and on the stand-ins."""

import base64
import re
from dataclasses import dataclass, field

from tests.support.forges import BOT, PERSON
from tests.support.forges.gitea import GiteaRepository
from tests.support.forges.stand_ins import GitHubStandIn, GitLabStandIn, serving
from tests.support.tools import eventually

OWN_ID, FORK_ID = 1, 2


@dataclass
class SeenPull:
    number: int
    title: str
    body: str
    author: str
    branch: str
    base: str = "main"
    state: str = "open"  # Or closed, or merged.
    is_fork: bool = False


@dataclass
class SeenComment:
    id: int
    author: str
    body: str


class WithPulls:
    def __init__(self, server):
        super().__init__(server)
        self.pulls, self._comments = [], {}

    def open_pull(self, branch, author=PERSON, title="A change", body="", **more):
        self.pulls.append(pull := SeenPull(len(self.pulls) + 1, title, body, author, branch, **more))
        self._comments[pull.number] = []
        return pull.number

    def close(self, number):
        self.pulls[number - 1].state = "closed"

    def comment(self, number, body, author=PERSON):
        comment = SeenComment(1000 + sum(map(len, self._comments.values())), author, body)
        self._comments[number].append(comment)
        return comment

    def comments(self, number):
        return self._comments[number]

    def _route(self, call, errors):
        for pattern, answer in self.routes().items():
            if found := re.fullmatch(re.escape(self.api_path) + pattern, call.path):
                text = call.body.get("body") or call.body.get(self.body_field) or ""
                if errors or len(call.body.get("title", "")) > self.max_title or len(text) > self.max_body:
                    return self._refusal(self.invalid)
                return answer(call, *map(int, found.groups()))
        return super()._route(call, errors)

    def _pulls(self, call):
        if call.method == "GET":
            found = [
                self.shown_pull(pull) for pull in reversed(self.pulls) if self.is_asked(pull, call.query)
            ]
            return self.page(found, call.query)
        branch, base = (call.body[name] for name in self.branch_fields)
        if any((p.branch, p.base, p.state, p.is_fork) == (branch, base, "open", False) for p in self.pulls):
            return self._refusal(self.duplicate)
        self.open_pull(branch, self.login, call.body["title"], call.body[self.body_field], base=base)
        return 201, self.shown_pull(self.pulls[-1], whole=True), {}

    def _edit_pull(self, call, number):
        pull = self.pulls[number - 1]
        pull.title, pull.body = call.body["title"], call.body[self.body_field]
        return 200, self.shown_pull(pull, whole=True), {}

    def _thread(self, call, number):
        if number not in self._comments:
            return self._refusal(404)
        if call.method == "GET":
            return self.page(self.shown_thread(self._comments[number], call.query), call.query)
        return 201, self.shown_comment(self.comment(number, call.body["body"], self.login)), {}

    def _edit_comment(self, call, comment_id):
        (comment,) = (each for own in self._comments.values() for each in own if each.id == comment_id)
        comment.body = call.body["body"]
        return 200, self.shown_comment(comment), {}

    def _refusal(self, status):
        return status, {"message": "Refused", "documentation_url": ""}, {}


class GitHubPullStandIn(WithPulls, GitHubStandIn):
    branch_fields, duplicate = ("head", "base"), 422

    def routes(self):
        return {
            "/pulls": self._pulls,
            r"/pulls/(\d+)": self._edit_pull,
            r"/issues/(\d+)/comments": self._thread,
            r"/issues/comments/(\d+)": self._edit_comment,
        }

    def is_asked(self, pull, query):
        head = f"{'other' if pull.is_fork else 'acme'}:{pull.branch}"
        return (query["state"] == "open") == (pull.state == "open") and query["head"] == head

    def shown_pull(self, pull, whole=False):
        shown = self.description.filled(
            "pull-request" if whole else "pull-request-simple",
            number=pull.number,
            title=pull.title,
            body=pull.body,
            state="open" if pull.state == "open" else "closed",
            merged_at="2026-03-02T00:00:00Z" if pull.state == "merged" else None,
            html_url=f"{self.url}/pull/{pull.number}",
            user=self.description.filled("simple-user", login=pull.author),
        )
        shown["head"] |= {"ref": pull.branch}
        shown["base"] |= {"ref": pull.base}
        return shown

    def shown_thread(self, comments, query):
        return [*map(self.shown_comment, comments)]

    def shown_comment(self, comment):
        user = self.description.filled("simple-user", login=comment.author)
        return self.description.filled("issue-comment", id=comment.id, body=comment.body, user=user)


class GitLabPullStandIn(WithPulls, GitLabStandIn):
    branch_fields, duplicate = ("source_branch", "target_branch"), 409

    def routes(self):
        return {
            "/merge_requests": self._pulls,
            r"/merge_requests/(\d+)": self._edit_pull,
            r"/merge_requests/(\d+)/notes": self._thread,
            r"/merge_requests/\d+/notes/(\d+)": self._edit_comment,
        }

    def is_asked(self, pull, query):
        return query["source_branch"] == pull.branch and query.get("author_username") in (None, pull.author)

    def shown_pull(self, pull, whole=False):
        return self.description.filled(
            "merge-request",
            iid=pull.number,
            title=pull.title,
            description=pull.body,
            state="opened" if pull.state == "open" else pull.state,
            author=self.user(pull.author),
            source_branch=pull.branch,
            target_branch=pull.base,
            source_project_id=FORK_ID if pull.is_fork else OWN_ID,
            target_project_id=OWN_ID,
            web_url=f"{self.url}/-/merge_requests/{pull.number}",
        )

    def shown_thread(self, comments, query):
        event = self.shown_comment(SeenComment(1, BOT, "added 1 commit")) | {"system": True}
        notes = [event, *map(self.shown_comment, comments)]
        return notes if query.get("sort") == "asc" else notes[::-1]

    def shown_comment(self, comment):
        return self.description.filled(
            "note", id=comment.id, body=comment.body, author=self.user(comment.author)
        )


def pull_stand_in(name):
    return serving({"github": GitHubPullStandIn, "gitlab": GitLabPullStandIn}[name])


@dataclass
class GiteaPullRepository(GiteaRepository):
    token: str = field(default="")

    @classmethod
    def on(cls, server):
        """It is empty until a test pushes to it, or opens a pull request."""
        token = server.new_token(BOT, "write:repository", "write:issue", "read:user")
        return cls(server, server.new_repository().path, token)

    @property
    def account(self):
        return super().account | {"token": self.token}

    @property
    def push_url(self):
        """With the login of the account that acts as everyone else."""
        token = self.server.person.headers["Authorization"].removeprefix("token ")
        return self.url.replace("://", f"://{PERSON}:{token}@") + ".git"

    @property
    def pulls(self):
        """Oldest first."""
        return [
            SeenPull(
                each["number"],
                each["title"],
                each["body"],
                each["user"]["login"],
                each["head"]["label"],
                each["base"]["ref"],
                "merged" if each["merged"] else each["state"],
            )
            for each in sorted(self.call("GET", "/pulls?state=all"), key=lambda each: each["number"])
        ]

    def add_branch(self, branch):
        """With one commit more than main, unless it is there already."""
        if self.call("GET", "")["empty"]:
            self._write("README.md")
        if branch not in [each["name"] for each in self.call("GET", "/branches")]:
            self._write(f"{branch}.txt", new_branch=branch)

    def open_pull(self, branch):
        self.add_branch(branch)
        return self.call("POST", "/pulls", head=branch, base="main", title="A change")["number"]

    def close(self, number):
        self.change(number, is_open=False)

    def merge(self, number, style="merge", delete_branch=False, **more):
        """Gitea refuses until it has looked for conflicts."""
        path, body = f"/repos/{self.path}/pulls/{number}/merge", {"Do": style, **more}
        body["delete_branch_after_merge"] = delete_branch
        eventually(lambda: self.server.person.post(path, json=body).is_success)

    def comment(self, number, body):
        self.call("POST", f"/issues/{number}/comments", body=body)

    def comments(self, number):
        found = self.call("GET", f"/issues/{number}/comments")
        return [SeenComment(each["id"], each["user"]["login"], each["body"]) for each in found]

    def _write(self, name, **options):
        self.call("POST", f"/contents/{name}", content=base64.b64encode(b"text").decode(), **options)
