"""What tfwatch asks of a repository, whichever forge it is on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple

from tfwatch.alerts.forges.api import Api, StatusError
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.forges import ForgeAccount

# The least that any of them takes, in characters.
MAX_TITLE_LENGTH = 255
MAX_BODY_LENGTH = 65_536


class Issue(NamedTuple):
    number: int
    author: str
    body: str
    is_open: bool


class IssuePage(NamedTuple):
    issues: list[Issue]
    has_next: bool
    date: datetime  # By the forge's clock.


class ForgeClient(ABC):
    """Every call raises `UndeliveredError` if it fails."""

    # How many writes to make in each span of time, at most. It leaves some for the token's other users.
    write_limits: ClassVar[Mapping[timedelta, int]] = {}

    api: Api
    path: str  # The repository's, in the API.

    @abstractmethod
    def __init__(self, account: ForgeAccount, repository: str, deadline: Deadline) -> None:
        """`repository` is as in acme/infra."""

    @abstractmethod
    def login(self) -> str:
        """Whose token it is."""

    @abstractmethod
    def issues(self, author: str, since: datetime | None, page: int) -> IssuePage:
        """Open and closed, newest first, that have changed since then. The first page is 1."""

    @abstractmethod
    def issue(self, number: int) -> Issue: ...

    @abstractmethod
    def create_issue(self, title: str, body: str, labels: Sequence[str]) -> Issue: ...

    @abstractmethod
    def edit_issue(
        self, number: int, body: str, title: str | None = None, is_open: bool | None = None
    ) -> Issue:
        """What is None stays as it is."""

    def check_writing(self) -> None:
        """An issue with no title is refused as invalid, but only after the token has been let in."""
        try:
            self.api.send("POST", f"{self.path}/issues")
        except StatusError as error:
            if not error.refused:
                raise
        else:
            raise UndeliveredError("it took an issue with no title, as no forge does; check `type` and `url`")


def timestamp(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}" if time else None
