"""Query parameters. Names and addresses go here and not in the path, since they may hold anything."""

from datetime import datetime
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Header, Query, Request
from pydantic import AfterValidator

from tfwatch.config.durations import in_utc
from tfwatch.watch.remote.wire import CLONE_HEADER, CLONE_PATTERN, KEY_HEADER, RESOURCE_HEADER, parse_clone
from tfwatch.watch.requests import Clone, Text, check_text
from tfwatch.watch.sealing import check_public_key

MAX_NAMES = 1000
CLONE_DESCRIPTION = "Sent by the command: the commit that it was run in, and hashes of that clone's remotes."
RESOURCE_DESCRIPTION = "Percent-encoded, and read in place of `resource`: it keeps a password out of the URL."


def _clone(
    header: Annotated[
        str | None, Header(alias=CLONE_HEADER, pattern=CLONE_PATTERN, description=CLONE_DESCRIPTION)
    ] = None,
) -> Clone | None:
    return parse_clone(header) if header else None


def _resource(
    resource: Annotated[Text, Query(description="An address, a glob, or a part that only one address has.")],
    header: Annotated[
        Annotated[str, AfterValidator(lambda text: check_text(unquote(text)))] | None,
        Header(alias=RESOURCE_HEADER, description=RESOURCE_DESCRIPTION),
    ] = None,
) -> str:
    return header or resource


CallersClone = Annotated[Clone | None, Depends(_clone)]
Moment = Annotated[datetime, AfterValidator(in_utc)]
Resource = Annotated[str, Depends(_resource)]
InWorkspace = Annotated[Text | None, Query(description="Only in this workspace.")]
InWorkspaces = Annotated[
    list[Text], Query(default_factory=list, max_length=MAX_NAMES, description="Only these. Repeat it.")
]


_KEY_HEADER = Header(alias=KEY_HEADER, description="An X25519 key, in hex, to encrypt an admin's result to.")
PublicKey = Annotated[str, _KEY_HEADER, AfterValidator(check_public_key)]


def _admins_key(
    request: Request,
    key: Annotated[Annotated[str, AfterValidator(check_public_key)] | None, _KEY_HEADER] = None,
) -> str | None:
    """Anyone else's is ignored."""
    return key if request.state.is_admin else None


AdminsKey = Annotated[str | None, Depends(_admins_key)]
