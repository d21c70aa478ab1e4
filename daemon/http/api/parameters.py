"""Query parameters. Names and addresses go here and not in the path, since they may hold anything."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator

from tfwatch.config.durations import in_utc
from tfwatch.watch.requests import Text

MAX_NAMES = 1000


Moment = Annotated[datetime, AfterValidator(in_utc)]
Resource = Annotated[Text, Query(description="An address, a glob, or a part that only one address has.")]
InWorkspace = Annotated[Text | None, Query(description="Only in this workspace.")]
InWorkspaces = Annotated[
    list[Text], Query(default_factory=list, max_length=MAX_NAMES, description="Only these. Repeat it.")
]
