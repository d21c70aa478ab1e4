"""Labels in a query string."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import AfterValidator

from tfwatch.config.errors import UserError
from tfwatch.config.fields import check_label
from tfwatch.watch.requests import Text


def _check_pair(pair: str) -> str:
    name, equals, _ = pair.partition("=")
    if not equals:
        raise ValueError("write a label as in team=platform")
    check_label(name)
    return pair


Pair = Annotated[Text, AfterValidator(_check_pair)]


def _all_of(
    label: Annotated[list[Pair], Query(default_factory=list, description="KEY=VALUE. All must hold.")],
) -> dict[str, str]:
    labels = dict(pair.split("=", 1) for pair in label)
    if len(labels) < len(set(label)):
        raise UserError("Every label must hold, and a workspace has one value for each name.")
    return labels


WithLabels = Annotated[dict[str, str], Depends(_all_of)]
