"""Options and arguments that several commands share."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple, TypeVar

import typer

from tfwatch.config.durations import in_utc, is_duration, parse_duration
from tfwatch.findings.traits import Trait

Given = TypeVar("Given")
T = TypeVar("T")

FINDINGS_MATCHED = 3
RESOURCE_HELP = "An address, a glob, or a part that only one address has."


def usage_checked(parse: Callable[[Given], T]) -> Callable[[Given], T]:
    def checked(given: Given) -> T:
        try:
            return parse(given)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return checked


def parse_time(text: str) -> datetime:
    """ISO 8601, in UTC unless it says otherwise."""
    try:
        return in_utc(datetime.fromisoformat(text.strip().upper()))
    except ValueError:
        raise ValueError(f"{text!r} is not a time; write it as in 2026-12-25T09:00:00Z") from None


def parse_since(text: str) -> datetime:
    if is_duration(text):
        return datetime.now(UTC) - parse_duration(text)
    try:
        return parse_time(text)
    except ValueError as error:
        raise ValueError(f"{error}, or as a duration such as 7d") from None


def parse_seconds(text: str) -> int:
    return parse_duration(text) // timedelta(seconds=1)


def parse_name(text: str) -> str:
    from tfwatch.config.fields import check_name

    return check_name(text)


def parse_commit(text: str) -> str:
    from tfwatch.watch.requests import check_commit

    return check_commit(text.strip())


def parse_labels(pairs: list[str] | None) -> dict[str, str]:
    from tfwatch.config import fields

    return dict(map(usage_checked(fields.parse_label), pairs or ()))


def parse_label_filter(pairs: list[str] | None) -> dict[str, str]:
    from tfwatch.config import fields

    return usage_checked(fields.parse_label_filter)(pairs or ())


class FailOn(NamedTuple):
    """Which findings make a command exit 3."""

    kinds: set[Trait]
    older_than: timedelta = timedelta()


def parse_gate(fail_on: list[str] | None, older_than: timedelta | None) -> FailOn:
    if older_than is not None and not fail_on:
        raise typer.BadParameter("--older-than narrows --fail-on; add one, as in --fail-on pending")
    return FailOn(parse_fail_on(fail_on), older_than or timedelta())


def parse_fail_on(values: list[str] | None) -> set[Trait]:
    words = {word.strip().lower() for value in values or () for word in value.split(",")}
    if unknown := words - set(Trait):
        raise typer.BadParameter(f"--fail-on takes {', '.join(Trait)}, not {min(unknown)!r}")
    return {Trait(word) for word in words}


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
InWorkspace = Annotated[
    str | None,
    typer.Option("--workspace", "-w", metavar="NAME", help="Only in this workspace, or in those of a glob."),
]
Resource = Annotated[str, typer.Argument(metavar="RESOURCE", help=RESOURCE_HELP)]
AfterApply = Annotated[bool, typer.Option("--after-apply", help="A complete apply has just succeeded.")]
AppliedCommit = Annotated[
    str | None,
    typer.Option(
        "--commit",
        parser=usage_checked(parse_commit),
        metavar="SHA",
        help="With --after-apply: the commit that was applied. Default: this checkout's, if it is watched.",
    ),
]
FailOnOption = Annotated[
    list[str] | None,
    typer.Option("--fail-on", metavar="KINDS", help=f"Exit 3 on such a finding: {', '.join(Trait)}."),
]
OlderThan = Annotated[
    timedelta | None,
    typer.Option(
        "--older-than",
        parser=usage_checked(parse_duration),
        metavar="DURATION",
        help="With --fail-on: only on a finding at least this old, as in 2d.",
    ),
]
WithLabels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="KEY=VALUE", help="Only workspaces with this label. All must hold."),
]
