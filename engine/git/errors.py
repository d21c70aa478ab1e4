"""What git's complaints mean for a run."""

import re
from pathlib import Path

from tfwatch.engine.failures import Failure, FailureKind

CREDENTIALS, SOURCE = FailureKind.CREDENTIALS, FailureKind.SOURCE

# The first match wins.
KNOWN = {
    r"UNPROTECTED PRIVATE KEY": Failure(
        CREDENTIALS, "other users can read the SSH key", "Run `chmod 600` on the file that `ssh_key` names."
    ),
    r"Load key .*(invalid format|libcrypto)": Failure(
        CREDENTIALS,
        "ssh cannot read the key",
        "Point `ssh_key` at a private key that has Unix line endings and ends with a newline.",
    ),
    r"Host key verification failed": Failure(
        CREDENTIALS,
        "the host's key is unknown or has changed",
        "Check the key that `ssh-keyscan HOST` prints, save it in a file and set `known_hosts` under `git`.",
    ),
    r"Permission denied \(|Too many authentication failures": Failure(
        CREDENTIALS,
        "the server refused the SSH login",
        "Set `ssh_key` under `git` to a key without a passphrase that may read the repository.",
    ),
    r"Authentication failed|could not read (Username|Password)|returned error: 40[13]": Failure(
        CREDENTIALS,
        "the server wants other credentials",
        "Set `token` under `git` to one that may read the repository and has not expired.",
    ),
    r"certificate (problem|verif|subject)|no alternative certificate": Failure(
        SOURCE,
        "the server's certificate is not trusted",
        "Set GIT_SSL_CAINFO in tfwatch's environment to the certificate of the authority that signed it.",
    ),
    r"(?i)repository .*(not found|does not exist)|not appear to be a git repo|could not be found": Failure(
        SOURCE,
        "there is no such repository",
        "Check `url` under `git`, and that the credentials may read it.",
    ),
    r"resolve (host|proxy)|(Failed|unable) to connect|Connection (refused|reset|closed)|timed out|too slow"
    r"|unreachable|No route|early EOF|hung up|Empty reply|RPC failed|returned error: (429|5\d\d)": Failure(
        SOURCE, "the server did not answer", "Check the network and the git server.", transient=True
    ),
    r"No space left": Failure(
        SOURCE, "the disk is full", "Free some space in tfwatch's home.", transient=True
    ),
}


def recognise(stderr: str) -> Failure | None:
    return next((failure for pattern, failure in KNOWN.items() if re.search(pattern, stderr)), None)


def unrecognised(stderr: str, folder: Path) -> Failure:
    complaint = re.search(r"^(?:fatal|error): (.*)", stderr, re.MULTILINE)
    reason = "".join(filter(str.isprintable, complaint[1][:200])) if complaint else "git failed"
    advice = f"Try to clone it by hand. If that works, delete {folder} and tfwatch will start afresh."
    return Failure(SOURCE, reason, advice, transient=True)
