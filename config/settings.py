"""The whole of tfwatch.yaml."""

from collections import Counter
from datetime import timedelta
from typing import TypeVar

from pydantic import Field, SecretStr, ValidationInfo, field_validator

from tfwatch.config.alerting import Ignore, Receiver
from tfwatch.config.auth import Auth, Oidc
from tfwatch.config.fields import Anchor, Duration, Model, Size, Url
from tfwatch.config.forges import ForgeAccount
from tfwatch.config.hcp import HcpOrganization
from tfwatch.config.workspaces import Discovery, Options, Values, Workspace

Inheritor = TypeVar("Inheritor", bound=Options)

POSTGRESQL = ("postgres", "postgresql", "postgresql+psycopg")


class Settings(Model):
    database: SecretStr | None = None
    workers: bool = False
    concurrency: int = Field(2, ge=1, le=256)
    recurrence: int = Field(3, ge=2, le=1000)
    retention: Duration = timedelta(days=400)
    values: Values = "hidden"  # Read it from a workspace or from `defaults`, which inherit it.
    external_url: Url | None = None
    max_upload: Size = 512 << 20
    defaults: Options = Field(default_factory=Options, validate_default=True)
    workspaces: tuple[Workspace, ...] = ()
    discover: tuple[Discovery, ...] = ()
    hcp: tuple[HcpOrganization, ...] = ()
    forges: tuple[ForgeAccount, ...] = ()
    notify: tuple[Receiver, ...] = ()
    ignore: tuple[Ignore, ...] = ()
    auth: Auth | None = None

    @property
    def oidc(self) -> Oidc | None:
        return self.auth.oidc if self.auth else None

    def workspace(self, name: str) -> Workspace | None:
        return next((workspace for workspace in self.workspaces if workspace.name == name), None)

    @field_validator("database")
    @classmethod
    def _normalise(cls, database: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        """Leave one of two forms: postgresql://... or sqlite:///ABSOLUTE_PATH."""
        if not database:
            return None
        text = database.get_secret_value().strip()
        scheme, separator, rest = text.partition("://")
        if scheme in POSTGRESQL:
            return SecretStr(f"postgresql://{rest}")
        if (separator and scheme != "sqlite") or "=" in scheme:
            raise ValueError("expected a postgresql:// URL, or the path of a SQLite file")
        return SecretStr(f"sqlite:///{Anchor.of(info).folder / text.removeprefix('sqlite:///')}")

    @field_validator("workers")
    @classmethod
    def _need_postgresql(cls, workers: bool, info: ValidationInfo) -> bool:
        if workers and "database" in info.data:
            database = info.data["database"]
            if not database or not database.get_secret_value().startswith("postgresql:"):
                raise ValueError("workers share a queue in PostgreSQL; set `database` to a postgresql:// URL")
        return workers

    @field_validator("defaults")
    @classmethod
    def _inherit_values(cls, defaults: Options, info: ValidationInfo) -> Options:
        return defaults.inherit(Options(values=info.data.get("values", "hidden")))

    @field_validator("workspaces", "discover")
    @classmethod
    def _inherit(cls, entries: tuple[Inheritor, ...], info: ValidationInfo) -> tuple[Inheritor, ...]:
        defaults = info.data.get("defaults") or Options()
        return tuple(entry.inherit(defaults) for entry in entries)

    @field_validator("hcp")
    @classmethod
    def _inherit_for_polling(
        cls, entries: tuple[HcpOrganization, ...], info: ValidationInfo
    ) -> tuple[HcpOrganization, ...]:
        return tuple(entry.inherit(info.data.get("defaults") or Options()) for entry in entries)

    @field_validator("notify")
    @classmethod
    def _name_receivers(cls, receivers: tuple[Receiver, ...]) -> tuple[Receiver, ...]:
        """Call the unnamed ones slack, slack-2 and so on."""
        taken = {receiver.name for receiver in receivers}
        count = Counter[str]()
        named = []
        for receiver in receivers:
            name = receiver.name
            while not receiver.name and name in taken:
                count[receiver.type] += 1
                name = f"{receiver.type}-{count[receiver.type]}".removesuffix("-1")
            named.append(receiver.model_copy(update={"name": name}))
        return tuple(named)
