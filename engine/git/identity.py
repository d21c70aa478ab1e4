"""Whether two addresses, or two clones, are of one repository.

An id is a hash, so that it can be sent to a daemon: it holds no credential, and names nothing to act on.
"""

import hashlib
import re
import socket
from pathlib import Path
from urllib.parse import unquote

from tfwatch.config.home import Home
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.git.remote import URL, split_query_secret

SCP_LIKE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")
# What forges add to only one of a repository's addresses: Azure's v3 and _git, and Bitbucket's scm.
HOST_EXTRAS = re.compile(r"^(www|ssh|altssh)\.|:\d*$")
PATH_EXTRAS = re.compile(r"^(v3|scm)/|(?<=/)_git/|\.git$")
FETCH_URL = re.compile(r"^\S+\t(.*) \(fetch\)", re.MULTILINE)


def repository_id(url: str, start: Path = Path()) -> str:
    """The same over SSH and HTTPS, whatever the user and the port. A relative path begins at `start`."""
    url, _ = split_query_secret(url.strip().removeprefix("git::").removeprefix("file://"))
    if parts := URL.fullmatch(url) or SCP_LIKE.fullmatch(url):
        host = HOST_EXTRAS.sub("", parts["host"].lower())
        path = PATH_EXTRAS.sub("", unquote(parts["path"]).strip("/").lower())
    else:
        host, path = socket.gethostname(), str((start / url).resolve()).removesuffix("/.git")
    return hashlib.sha256(f"{host} {path}".encode(errors="backslashreplace")).hexdigest()[:32]


def repository_ids(directory: Path, home: Home) -> set[str]:
    """Of the clone that holds `directory`, and of each of its remotes. Raises `RunFailed` without git."""
    top = repository_root(directory)
    if top is None:
        return set()
    remotes = GitCommand(home).run(top, "remote", "--verbose").stdout.decode(errors="surrogateescape")
    return {repository_id(url, top) for url in (str(top), *FETCH_URL.findall(remotes))}
