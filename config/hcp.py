"""Organizations on HCP Terraform or Terraform Enterprise, whose workspaces are read and never planned."""

import re
from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from tfwatch.config.fields import Duration, LabelName, Model, Schedule, Texts
from tfwatch.config.forges import Token
from tfwatch.config.schedules import Interval
from tfwatch.config.workspaces import Options, Values

DEFAULT_HOSTNAME = "app.terraform.io"
_HOST = re.compile(r"([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:(?P<port>[0-9]{1,5}))?")


def _check_hostname(text: str) -> str:
    if "${" in text:  # An unset reference is reported on its own.
        return text
    hostname = text.strip().lower().removeprefix("https://").rstrip("/").removesuffix(":443")
    parts = _HOST.fullmatch(hostname)
    if not parts or int(parts["port"] or 0) > 65535:
        raise ValueError("expected a host that serves HTTPS, as in tfe.example.com or tfe.example.com:8443")
    return hostname


def _check_organization(name: str) -> str:
    if "${" not in name and not re.fullmatch(r"[\w-]+", name, re.ASCII):
        raise ValueError("an organization's name is letters, digits, dashes and underscores")
    return name


class HcpOrganization(Model):
    organization: Annotated[str, AfterValidator(_check_organization)]
    hostname: Annotated[str, AfterValidator(_check_hostname)] = DEFAULT_HOSTNAME
    token: Token
    # A workspace must pass each of these that is given.
    include: Texts = ()  # Names or globs, of which it needs one.
    exclude: Texts = ()
    tags: Texts = ()  # It needs them all.
    projects: Texts = ()
    prefix: str = ""
    schedule: Schedule = Interval(timedelta(minutes=10))
    timeout: Duration = timedelta(minutes=45)
    values: Values = "hidden"
    labels: dict[LabelName, str] = Field({})

    def inherit(self, defaults: Options) -> Self:
        """Only the defaults that mean something where nothing is planned."""
        shared = defaults.model_fields_set & type(self).model_fields.keys()
        unsaid = {name: getattr(defaults, name) for name in shared - self.model_fields_set}
        return self.model_copy(update=unsaid | {"labels": defaults.labels | self.labels})
