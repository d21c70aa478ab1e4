"""Where a root module lies in its repository, and the pages that the repository's host has for it."""

import re
from enum import StrEnum
from urllib.parse import quote

from msgspec import Struct

from tfwatch.plans.snapshot import DOWNLOADS, join


class Forge(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"
    BITBUCKET = "bitbucket"


# A commit's page and a line's, below the repository's.
_PAGES = {
    Forge.GITHUB: ("commit/{id}", "blob/{id}/{path}#L{line}"),
    Forge.GITLAB: ("-/commit/{id}", "-/blob/{id}/{path}#L{line}"),
    Forge.GITEA: ("commit/{id}", "src/commit/{id}/{path}#L{line}"),
    Forge.BITBUCKET: ("commits/{id}", "src/{id}/{path}#lines-{line}"),
}
_HOSTS = {
    Forge.GITHUB: re.compile(r"(^|[.-])github[.-]|\.ghe\.com$"),
    Forge.GITLAB: re.compile(r"(^|[.-])gitlab[.-]"),
    Forge.GITEA: re.compile(r"(^|[.-])(gitea|forgejo)[.-]|^codeberg\.org$"),
    Forge.BITBUCKET: re.compile(r"^bitbucket\.org$"),  # Its Data Center edition has other pages.
}
# A login may hold anything, so it ends at the last "@".
_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:.*@)?(?P<host>[\w.-]+)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>[\w.~%+-]+(?:/[\w.~%+-]+)+?)(?:\.git)?/?",
    re.ASCII | re.IGNORECASE,
)
_SSH_ALIAS = re.compile(r"^(alt)?ssh\.|(?<=\.com)-.*|(?<=\.org)-.*")  # ssh.github.com, github.com-work


class Site(Struct, frozen=True):
    """A repository's pages."""

    forge: Forge
    url: str  # Holds no credentials.

    @classmethod
    def of(cls, remote: str) -> "Site | None":
        """None unless the host's name says what it runs."""
        if not (parts := _REMOTE.fullmatch(remote.strip())):
            return None
        scheme, host, port = (parts["scheme"] or "ssh").lower(), parts["host"].lower(), parts["port"] or ""
        if not scheme.startswith("http"):
            scheme, host, port = "https", _SSH_ALIAS.sub("", host), ""
        forge = next((forge for forge, names in _HOSTS.items() if names.search(host)), None)
        url = f"{scheme}://{host}{port}/{parts['path'].removesuffix('.git')}"
        return cls(forge, url) if forge else None

    def commit_url(self, commit: str) -> str:
        return f"{self.url}/{_PAGES[self.forge][0].format(id=commit)}"

    def line_url(self, commit: str, path: str, line: int) -> str:
        page = _PAGES[self.forge][1].format(id=commit, path=quote(path, errors="replace"), line=line)
        return f"{self.url}/{page}"


class Checkout(Struct, frozen=True):
    path: str  # The root module's, from the top of the repository.
    commit: str
    site: Site | None = None

    def file(self, file: str) -> str | None:
        """The path from the top of a file that is named from the root module, if it is in the repository."""
        path = join(self.path, file)
        return None if file.startswith(DOWNLOADS) or path.startswith(("../", "/")) else path

    def commit_url(self, commit: str) -> str | None:
        return self.site.commit_url(commit) if self.site else None

    def line_url(self, file: str, line: int) -> str | None:
        path = self.file(file)
        return self.site.line_url(self.commit, path, line) if self.site and path else None
