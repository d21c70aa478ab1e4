"""The plan's outline of its configuration: the module calls, and which provider each block is given."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct

from tfwatch.plans.addresses import module_path
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.snapshot import is_local
from tfwatch.plans.values import NULL


class BlockAddress(NamedTuple):
    module_address: str
    mode: str
    type: str
    name: str


class _Repeatable(Struct):
    count_expression: Raw = NULL
    for_each_expression: Raw = NULL

    @property
    def repeats(self) -> bool:
        return self.count_expression != NULL or self.for_each_expression != NULL


class _Block(_Repeatable):
    mode: str = "managed"
    type: str = ""
    name: str = ""
    provider_config_key: str | None = None


class _Module(Struct, dict=True):
    resources: tuple[_Block, ...] = ()
    module_calls: dict[str, "_Call"] = {}

    @cached_property
    def blocks(self) -> dict[tuple[str, str, str], _Block]:
        return {(block.mode, block.type, block.name): block for block in self.resources}


class _Call(_Repeatable):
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


class _Outline(Struct):
    root_module: _Module = msgspec.field(default_factory=_Module)
    provider_config: dict[str, _Provider] = {}


class Configuration:
    """Decoded when it is first asked something, which in a clean plan is never."""

    def __init__(self, raw: Raw = NULL) -> None:
        self._raw = raw

    def declares(self, address: BlockAddress) -> bool:
        return self._block(address) is not None

    def declares_once(self, address: BlockAddress) -> bool:
        """Whether the block is there, with no `count` or `for_each` on it or on a module around it."""
        block = self._block(address)
        calls = self._calls(address.module_address)
        return block is not None and not block.repeats and not any(call.repeats for call in calls)

    def provider_key(self, address: BlockAddress) -> str | None:
        block = self._block(address)
        key = block.provider_config_key if block else None
        provider = self._outline.provider_config.get(key or "")
        # A provider that nobody configures is listed once for each module, yet there is only one.
        return provider.name if provider and provider.is_default else key

    def module_source(self, module_address: str) -> tuple[str, str | None] | None:
        for call in reversed(list(self._calls(module_address))):
            if call.source and not is_local(call.source):
                return without_credentials(call.source), call.version_constraint or None
        return None

    @cached_property
    def _outline(self) -> _Outline:
        """It only adds detail, so one in an unfamiliar shape counts as empty."""
        try:
            return msgspec.json.decode(self._raw, type=_Outline)
        except (ValueError, RecursionError):
            return _Outline()

    def _block(self, address: BlockAddress) -> _Block | None:
        calls = list(self._calls(address.module_address))
        if len(calls) < len(module_path(address.module_address)):
            return None
        module = calls[-1].module if calls else self._outline.root_module
        return module.blocks.get((address.mode, address.type, address.name))

    def _calls(self, module_address: str) -> Iterator[_Call]:
        """From the root down, as far as the calls still exist."""
        module = self._outline.root_module
        for name, _ in module_path(module_address):
            if not (call := module.module_calls.get(name)):
                return
            yield call
            module = call.module
