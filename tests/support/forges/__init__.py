"""A real Gitea, and stand-ins for GitHub and GitLab. Tests look at a repository on any of them alike."""

from dataclasses import dataclass, field

BOT, PERSON = "infra-bot", "ci-bot"  # tfwatch's account, and the one that acts as everyone else.


@dataclass
class SeenIssue:
    number: int
    title: str
    body: str
    author: str = BOT
    labels: list = field(default_factory=list)
    is_open: bool = True
