"""The plan's outline of its configuration: the module calls, and which provider each block is given."""

import re
from collections.abc import Iterator
from functools import cached_property

import msgspec
from msgspec import Raw, Struct

from tfwatch.plans.addresses import module_path
from tfwatch.plans.snapshot import is_local
from tfwatch.plans.values import NULL

# In a URL, or with a password in the form that scp takes. The bare "git@" of that form is no secret.
_USER_INFO = re.compile(r"(?<=://)[^/]*@|(?:^|(?<=::))[^/:@]+:(?!:)[^/]*@")


class _Block(Struct, gc=False):
    mode: str = "managed"
    type: str = ""
    name: str = ""
    provider_config_key: str | None = None


class _Module(Struct, dict=True):
    resources: tuple[_Block, ...] = ()
    module_calls: dict[str, "_Call"] = {}

    @cached_property
    def provider_keys(self) -> dict[tuple[str, str, str], str | None]:
        return {(block.mode, block.type, block.name): block.provider_config_key for block in self.resources}


class _Call(Struct):
    source: str = ""
    version_constraint: str | None = None
    module: _Module = msgspec.field(default_factory=_Module)


class _Provider(Struct):
    name: str = ""
    full_name: str | None = None
    alias: str | None = None
    expressions: dict[str, Raw] | None = None

    @property
    def is_default(self) -> bool:
        """Engines that give the full name have already followed `providers` arguments up to the root."""
        return bool(self.full_name) and not self.alias and not self.expressions


class Configuration(Struct):
    root_module: _Module = msgspec.field(default_factory=_Module)
    provider_config: dict[str, _Provider] = {}

    @classmethod
    def read(cls, raw: Raw) -> "Configuration":
        """It only adds detail, so one in an unfamiliar shape counts as empty."""
        try:
            return cls() if raw == NULL else msgspec.json.decode(raw, type=cls)
        except (ValueError, RecursionError):
            return cls()

    def provider_key(self, module_address: str, block: tuple[str, str, str]) -> str | None:
        """`block` is a resource's mode, type and name."""
        calls = list(self._calls(module_address))
        if len(calls) < len(module_path(module_address)):
            return None
        key = (calls[-1].module if calls else self.root_module).provider_keys.get(block)
        provider = self.provider_config.get(key or "")
        # A provider that nobody configures is listed once for each module, yet there is only one.
        return provider.name if provider and provider.is_default else key

    def module_source(self, module_address: str) -> tuple[str, str | None] | None:
        for call in reversed(list(self._calls(module_address))):
            if call.source and not is_local(call.source):
                return without_credentials(call.source), call.version_constraint or None
        return None

    def _calls(self, module_address: str) -> Iterator[_Call]:
        """From the root down, as far as the calls still exist."""
        module = self.root_module
        for name, _ in module_path(module_address):
            if not (call := module.module_calls.get(name)):
                return
            yield call
            module = call.module


def without_credentials(source: str) -> str:
    """A module's source less its user info, and every query parameter but `ref`."""
    address, _, query = source.partition("?")
    refs = [parameter for parameter in query.split("&") if parameter.startswith("ref=")]
    return "?".join([_USER_INFO.sub("", address), *refs[:1]])
