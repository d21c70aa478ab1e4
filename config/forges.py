"""The accounts that tfwatch has on GitHub, GitLab and Gitea, and which of them reaches a repository."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr

from tfwatch.config.fields import AnyCase, Model, Url, split_plain_url

DEFAULT_PORTS = {"http": 80, "https": 443}
MAX_LABEL_LENGTH = 50
SEGMENT = re.compile(r"(?!\.+$)[\w.+-]+", re.ASCII)


def _address(url: str) -> str:
    """In one spelling, so that two can be compared."""
    if "${" in url:  # An unset reference is reported on its own.
        return url
    parts = split_plain_url(url, "a token goes in `token`, under `forges`")
    host = parts.netloc.lower()
    if parts.port == DEFAULT_PORTS[parts.scheme]:
        host = host.rpartition(":")[0]
    return f"{parts.scheme}://{host}{parts.path.rstrip('/').removesuffix('.git')}"


def _check_token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("a token is one word of ASCII characters, and is not empty")
    return SecretStr(text)


def _check_label(label: str) -> str:
    """GitHub's limit is the lowest, and GitLab parts labels by commas."""
    if not 0 < len(label := label.strip()) <= MAX_LABEL_LENGTH or "," in label or not label.isprintable():
        raise ValueError(f"an issue's label is 1 to {MAX_LABEL_LENGTH} printable characters, with no comma")
    return label


IssueLabel = Annotated[str, AfterValidator(_check_label)]
Token = Annotated[SecretStr, AfterValidator(_check_token)]
ForgeUrl = Annotated[Url, AfterValidator(_address)]


class ForgeAccount(Model):
    type: Annotated[Literal["github", "gitlab", "gitea"], AnyCase]
    url: ForgeUrl
    token: Token

    def holds(self, repository: str) -> bool:
        return f"{repository}/".startswith(f"{self.url}/")

    def path_of(self, repository: str) -> str:
        """As in acme/infra."""
        return repository.removeprefix(self.url).lstrip("/")


def account_for(repository: str, forges: Sequence[ForgeAccount]) -> ForgeAccount:
    """Raises `ValueError` unless one of them can hold that repository."""
    holders = [account for account in forges if account.holds(repository)]
    if not holders:
        host = urlsplit(repository).netloc
        raise ValueError(f"it is on none of the `forges`; add {host} there, with `type`, `url` and `token`")
    account = max(holders, key=lambda account: len(account.url))
    segments = account.path_of(repository).split("/")
    is_nested = account.type == "gitlab" and len(segments) > 2 and "-" not in segments
    if not (len(segments) == 2 or is_nested) or not all(map(SEGMENT.fullmatch, segments)):
        raise ValueError(f"expected a repository's own page, as in {account.url}/acme/infra")
    return account
