"""What tfwatch asks of a repository's pull requests. There is no call that merges one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple, TypeVar

from tfwatch.alerts.forges.api import StatusError
from tfwatch.alerts.forges.interface import ForgeClient
from tfwatch.alerts.sending import UndeliveredError

T = TypeVar("T")

MAX_PAGES = 100


class Pull(NamedTuple):
    number: int
    author: str
    title: str
    body: str
    base: str  # The branch that it would be merged into.
    is_merged: bool
    url: str


class Comment(NamedTuple):
    id: int
    author: str
    body: str


class Pulls(ABC):
    """Every call raises `UndeliveredError` if it fails."""

    collection: ClassVar[str] = "pulls"

    def __init__(self, client: ForgeClient) -> None:
        self.client, self.api = client, client.api
        self.path = f"{client.path}/{self.collection}"

    @abstractmethod
    def open_from(self, branch: str) -> list[Pull]:
        """Newest first. A fork's branch of the same name is another branch."""

    @abstractmethod
    def closed_from(self, branch: str, author: str) -> list[Pull]:
        """Merged or not, newest first."""

    @abstractmethod
    def create(self, branch: str, base: str, title: str, body: str) -> Pull: ...

    @abstractmethod
    def edit(self, number: int, title: str, body: str) -> Pull: ...

    @abstractmethod
    def comments(self, number: int) -> list[Comment]:
        """Oldest first."""

    @abstractmethod
    def add_comment(self, number: int, body: str) -> None: ...

    @abstractmethod
    def edit_comment(self, number: int, comment_id: int, body: str) -> None: ...

    def own_comment(self, number: int, marker: str) -> Comment | None:
        """The first that starts with the marker. Anyone can copy a marker, so the author counts too."""
        marked = [each for each in self.comments(number) if each.body.startswith(marker)]
        login = self.client.login() if marked else None
        return next((each for each in marked if each.author == login), None)

    def check_writing(self) -> None:
        """An empty pull request is refused as invalid, but only after the token has been let in."""
        try:
            self.api.send("POST", self.path)
        except StatusError as error:
            if not error.refused:
                raise
        else:
            raise UndeliveredError("it took an empty pull request, as no forge does; check `type` and `url`")

    def _every(self, path: str, shape: type[list[T]], **query: str | int | None) -> Iterator[T]:
        for page in range(1, MAX_PAGES + 1):
            reply = self.api.get(path, page=page, **query)
            yield from reply.read(shape)
            if not reply.has_next_page:
                return
        raise UndeliveredError(f"its list goes on past {MAX_PAGES} pages")
