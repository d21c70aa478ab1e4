"""Query parameters. Names and addresses go here and not in the path, since they may hold anything."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Header, Query
from pydantic import AfterValidator

from tfwatch.config.durations import in_utc
from tfwatch.watch.remote.wire import CLONE_HEADER, CLONE_PATTERN, parse_clone
from tfwatch.watch.requests import Clone, Text

MAX_NAMES = 1000
CLONE_DESCRIPTION = "Sent by the command: the commit that it was run in, and hashes of that clone's remotes."


def _clone(
    header: Annotated[
        str | None, Header(alias=CLONE_HEADER, pattern=CLONE_PATTERN, description=CLONE_DESCRIPTION)
    ] = None,
) -> Clone | None:
    return parse_clone(header) if header else None


CallersClone = Annotated[Clone | None, Depends(_clone)]
Moment = Annotated[datetime, AfterValidator(in_utc)]
Resource = Annotated[Text, Query(description="An address, a glob, or a part that only one address has.")]
InWorkspace = Annotated[Text | None, Query(description="Only in this workspace.")]
InWorkspaces = Annotated[
    list[Text], Query(default_factory=list, max_length=MAX_NAMES, description="Only these. Repeat it.")
]
