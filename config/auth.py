"""Who may sign in to the pages, and with which provider."""

from collections.abc import Collection
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, SecretStr, model_validator

from tfwatch.config.fields import Duration, Model, Name, Texts, Url, split_plain_url
from tfwatch.config.loopback import is_loopback

DISCOVERY = "/.well-known/openid-configuration"  # After the issuer.
CALLBACK = "/auth/callback"  # After `external_url`.

Role = Literal["reader", "writer"]


def _check_issuer(url: str) -> str:
    if "${" in url:  # An unset reference is reported on its own.
        return url
    parts = split_plain_url(url)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise ValueError("expected https://, since the client's secret and people's tokens travel there")
    return url.removesuffix(DISCOVERY).rstrip("/")


def _check_secret(secret: SecretStr) -> SecretStr:
    if not (text := secret.get_secret_value().strip()):
        raise ValueError("it is empty; give the secret that the provider made for this client")
    return SecretStr(text)


class Oidc(Model):
    issuer: Annotated[Url, AfterValidator(_check_issuer)]
    client_id: Name
    client_secret: Annotated[SecretStr, AfterValidator(_check_secret)]
    readers: Texts = ()
    writers: Texts = ()
    groups_claim: Name = "groups"
    scopes: Texts | None = None  # Beside `openid`. By default, the usual ones that the provider lists.
    session: Duration = timedelta(hours=8)

    def role_of(self, groups: Collection[str]) -> Role | None:
        if any(group in groups for group in self.writers):
            return "writer"
        return "reader" if any(group in groups for group in self.readers) else None

    @model_validator(mode="after")
    def _admits_someone(self) -> Self:
        if not (self.readers or self.writers):
            raise ValueError("nobody could sign in; name a group under `readers` or `writers`")
        return self


class Auth(Model):
    oidc: Oidc
