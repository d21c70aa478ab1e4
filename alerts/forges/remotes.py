"""Which of the `forges` a git remote is on."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from tfwatch.config.forges import DEFAULT_PORTS, ForgeAccount, account_for
from tfwatch.engine.git.identity import HOST_EXTRAS, SCP_LIKE
from tfwatch.engine.git.remote import URL, split_query_secret


def find_repository(remote: str, forges: Sequence[ForgeAccount]) -> tuple[ForgeAccount, str]:
    """The account, and the address of the repository's page. Raises `ValueError`, which quotes no login."""
    url, _ = split_query_secret(remote.strip().removeprefix("git::"))
    parts = URL.fullmatch(url) or SCP_LIKE.fullmatch(url)
    if not parts or not parts["host"]:
        raise ValueError("it is a folder, and on no forge")
    scheme, host = parts.groupdict().get("scheme", "ssh").lower(), parts["host"].lower()
    if scheme in DEFAULT_PORTS:
        site = f"{scheme}://{host.removesuffix(f':{DEFAULT_PORTS[scheme]}')}"
    else:  # Over SSH, only the host's name says which site it is.
        name = HOST_EXTRAS.sub("", host)
        on_host = (
            account.url for account in forges if HOST_EXTRAS.sub("", urlsplit(account.url).netloc) == name
        )
        site = next(on_host, f"https://{name}")
    repository = f"{site}/{parts['path'].strip('/').removesuffix('.git')}"
    return account_for(repository, forges), repository
