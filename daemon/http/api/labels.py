"""Labels in a query string."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import AfterValidator

from tfwatch.config.fields import parse_label, parse_label_filter
from tfwatch.watch.requests import Text


def _check_pair(pair: str) -> str:
    parse_label(pair)
    return pair


def _check_filter(pairs: tuple[str, ...]) -> tuple[str, ...]:
    parse_label_filter(pairs)
    return pairs


Pair = Annotated[Text, AfterValidator(_check_pair)]
Pairs = Annotated[tuple[Text, ...], AfterValidator(_check_filter)]


def _all_of(
    label: Annotated[Pairs, Query(default_factory=tuple, description="KEY=VALUE. All must hold.")],
) -> dict[str, str]:
    return parse_label_filter(label)


WithLabels = Annotated[dict[str, str], Depends(_all_of)]
