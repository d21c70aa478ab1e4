"""Who is told, and what nobody wants to hear."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr

from tfwatch.config.fields import AnyCase, Model, Name, OneOrMany, SecretUrl, Texts

VerdictName = Annotated[Literal["phantom", "suspected", "pending", "drift"], AnyCase]


class Route(Model):
    name: Name = ""  # Queued messages belong to the name. `Settings` gives one where there is none.
    match: dict[str, Texts] = Field({})
    verdicts: Annotated[tuple[VerdictName, ...], OneOrMany] | None = None

    def covers(self, labels: Mapping[str, str]) -> bool:
        return all(labels.get(label) in values for label, values in self.match.items())


class Alertmanager(Route):
    type: Literal["alertmanager"]
    urls: Annotated[tuple[SecretUrl, ...], OneOrMany] = Field(min_length=1)


class Slack(Route):
    type: Literal["slack"]
    url: SecretUrl


class Webhook(Route):
    type: Literal["webhook"]
    url: SecretUrl
    secret: SecretStr | None = None


class Apprise(Route):
    type: Literal["apprise"]
    urls: Annotated[tuple[SecretStr, ...], OneOrMany] = Field(min_length=1)


def _lower_type(entry: Any) -> Any:
    named = isinstance(entry, dict) and isinstance(entry.get("type"), str)
    return entry | {"type": entry["type"].lower()} if named else entry


Receiver = Annotated[
    Alertmanager | Slack | Webhook | Apprise, Field(discriminator="type"), BeforeValidator(_lower_type)
]


class Ignore(Model):
    """A standing rule that mutes findings. Every field but `reason` is a glob."""

    address: str
    attribute: str | None = None
    workspace: str = "*"
    reason: str = ""
