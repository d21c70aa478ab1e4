"""Who is notified, and what is ignored."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, SecretStr

from tfwatch.config.fields import AnyCase, Duration, Model, Name, OneOrMany, Schedule, SecretUrl, Texts
from tfwatch.config.forges import ForgeUrl, IssueLabel

# A verdict, or one of two traits that matter whatever the verdict: a hazard, and a recurring replacement.
VerdictName = Annotated[Literal["phantom", "suspected", "pending", "drift", "hazard", "recurring"], AnyCase]
ALL_BUT_PENDING: tuple[VerdictName, ...] = ("phantom", "suspected", "drift", "hazard", "recurring")
ActionName = Annotated[Literal["create", "update", "replace", "delete", "forget"], AnyCase]


class Route(Model):
    holds_state: ClassVar[bool] = False  # It is kept in step with what is open, and gets no messages.
    for_people: ClassVar[bool] = False

    name: Name = ""  # Queued messages belong to the name. `Settings` gives one where there is none.
    match: dict[str, Texts] = Field({})
    verdicts: Annotated[tuple[VerdictName, ...], OneOrMany] = ALL_BUT_PENDING
    actions: Annotated[tuple[ActionName, ...], OneOrMany] | None = Field(None, min_length=1)
    older_than: Duration | None = None
    failures: bool = True

    @property
    def takes_any_delete(self) -> bool:
        """People hear of a delete whatever its verdict, unless they chose their verdicts."""
        return self.for_people and "verdicts" not in self.model_fields_set

    def covers(self, labels: Mapping[str, str]) -> bool:
        return all(labels.get(label) in values for label, values in self.match.items())


class Feed(Route):
    """Gets messages, by way of the outbox."""

    digest: Schedule | None = None


class Chat(Feed):
    """People read its messages, so those about one cause are summed up."""

    for_people = True

    group_interval: Duration = timedelta(minutes=15)


class Alertmanager(Route):
    holds_state = True

    type: Literal["alertmanager"]
    urls: Annotated[tuple[SecretUrl, ...], OneOrMany] = Field(min_length=1)


class Slack(Chat):
    type: Literal["slack"]
    url: SecretUrl


class Webhook(Feed):
    type: Literal["webhook"]
    url: SecretUrl
    secret: SecretStr | None = None


class Apprise(Chat):
    type: Literal["apprise"]
    urls: Annotated[tuple[SecretStr, ...], OneOrMany] = Field(min_length=1)


class Issues(Route):
    holds_state = True
    for_people = True

    type: Literal["issues"]
    repository: ForgeUrl
    labels: Annotated[tuple[IssueLabel, ...], OneOrMany] = ()


def _lower_type(entry: Any) -> Any:
    named = isinstance(entry, dict) and isinstance(entry.get("type"), str)
    return entry | {"type": entry["type"].lower()} if named else entry


Receiver = Annotated[
    Alertmanager | Slack | Webhook | Apprise | Issues,
    Field(discriminator="type"),
    BeforeValidator(_lower_type),
]


def separately(*entries: Receiver) -> Iterator[Receiver]:
    """Each Apprise URL is a receiver of its own, or a retry for one would repeat the message to the rest."""
    for entry in entries:
        if isinstance(entry, Apprise):
            for number, url in enumerate(entry.urls, 1):
                name = entry.name if number == 1 else f"{entry.name}#{number}"
                yield entry.model_copy(update={"name": name, "urls": (url,)})
        else:
            yield entry


class Ignore(Model):
    """Mutes findings for as long as it is in the config. Every field but `reason` is a glob."""

    address: str
    attribute: str | None = None
    workspace: str = "*"
    reason: str = ""
