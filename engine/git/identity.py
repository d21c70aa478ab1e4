"""Whether two addresses, or two clones, are of one repository.

An id is a hash, so that it can be sent to a daemon: it holds no credential, and names nothing to act on.
"""

import hashlib
import re
import socket
from pathlib import Path
from urllib.parse import unquote

from tfwatch.engine.git.remote import URL, split_query_secret

SCP_LIKE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")
# What forges add to only one of a repository's addresses: Azure's v3 and _git, and Bitbucket's scm.
HOST_EXTRAS = re.compile(r"^(www|ssh|altssh)\.|:\d*$")
PATH_EXTRAS = re.compile(r"^(v3|scm)/|(?<=/)_git/|\.git$")


def repository_id(url: str, start: Path = Path(), machine: str | None = None) -> str:
    """The same over SSH and HTTPS, whatever the user and the port.

    A path is one on `machine`, by default this one, and a relative path begins at `start`.
    """
    url, _ = split_query_secret(url.strip().removeprefix("git::").removeprefix("file://"))
    if parts := URL.fullmatch(url) or SCP_LIKE.fullmatch(url):
        host = HOST_EXTRAS.sub("", parts["host"].lower())
        path = PATH_EXTRAS.sub("", unquote(parts["path"]).strip("/").lower())
    else:
        host, path = machine or socket.gethostname(), str((start / url).resolve()).removesuffix("/.git")
    return hashlib.sha256(f"{host} {path}".encode(errors="backslashreplace")).hexdigest()[:32]
