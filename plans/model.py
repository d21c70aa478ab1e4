"""The part of a plan that tfwatch reads. Values stay undecoded until they are asked for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from functools import cached_property
from sys import intern

from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from tfwatch.config.lists import in_a_line
from tfwatch.plans.configuration import BlockAddress, Configuration
from tfwatch.plans.limits import Counted
from tfwatch.plans.values import NULL, Step, Value, ValuePath, decode

NO_ACTION = ("no-op", "read")


class Partial(Enum):
    """Why a plan's silence about a resource does not mean that it is settled."""

    DESTROY = "it destroys what the configuration still asks for, as with -destroy"
    REFRESH_ONLY = "it compares no resource with the configuration, as with -refresh-only"
    TARGETED = "it leaves resources out, as with -target or -exclude"


class Body(Counted, frozen=True):
    """The `change` object of the plan format."""

    actions: tuple[str, ...]
    before: Raw = NULL
    after: Raw = NULL
    after_unknown: Raw = NULL
    before_sensitive: Raw = NULL
    after_sensitive: Raw = NULL
    replace_paths: tuple[tuple[Step | float | bool | dict[str, Raw] | list[Raw] | None, ...], ...] = ()
    importing: Raw = NULL


class Change(Struct, frozen=True, eq=False, dict=True, rename={"body": "change"}):
    """What a plan says about one resource instance, which may be that nothing happens to it."""

    address: str
    body: Body
    mode: str = "managed"
    type: str = ""
    name: str = ""
    module_address: str = ""
    index: Step | None = None
    provider_name: str = ""
    deposed: str | None = None
    previous_address: str | None = None
    action_reason: str | None = None
    action: str = ""  # Always worked out from the body.

    def __post_init__(self) -> None:
        force_setattr(self, "action", _action(self.body.actions))
        for name in ("mode", "type", "name", "module_address", "provider_name"):  # Thousands repeat these.
            force_setattr(self, name, intern(getattr(self, name)))

    def __repr__(self) -> str:
        return f"<Change {self.address}>"  # Its values may be secret.

    @property
    def block(self) -> BlockAddress:
        return BlockAddress(self.module_address, self.mode, self.type, self.name)

    @property
    def moved(self) -> bool:
        return self.previous_address not in (None, self.address)

    @property
    def imported(self) -> bool:
        return self.body.importing != NULL

    @property
    def has_masks(self) -> bool:
        """Terraform 0.12 and 0.13 say neither what is sensitive nor what forces a replacement."""
        return self.body.before_sensitive != NULL or self.body.after_sensitive != NULL

    @cached_property
    def before(self) -> Value:
        return decode(self.body.before)

    @cached_property
    def after(self) -> Value:
        return decode(self.body.after)

    @cached_property
    def unknown(self) -> Value:
        return decode(self.body.after_unknown)

    @cached_property
    def masks(self) -> tuple[Value, Value]:
        """Both apply to both sides: a value that has just become sensitive is unmarked in `before`."""
        return _mask(self.body.before_sensitive), _mask(self.body.after_sensitive)

    @cached_property
    def replace_paths(self) -> tuple[ValuePath, ...]:
        return tuple(map(_plain_prefix, self.body.replace_paths))


def _action(actions: tuple[str, ...]) -> str:
    if len(actions) == 2 and "create" in actions:
        return "replace"
    return intern("-".join(actions) or "no-op")


def _mask(raw: Raw) -> Value:
    """Most are a skeleton of the value that marks nothing, and those are not decoded."""
    return decode(raw) if b"true" in bytes(raw) else None


def _plain_prefix(path: tuple[object, ...]) -> ValuePath:
    """A step into a set is the element itself, so the path is cut there."""
    steps: list[Step] = []
    for step in path:
        if not isinstance(step, str | int) or isinstance(step, bool):
            break
        steps.append(step)
    return tuple(steps)


class StateResource(Counted, frozen=True):
    """A resource or data source in the refreshed state."""

    address: str = ""
    mode: str = "managed"
    index: Step | None = None
    values: Raw = NULL
    sensitive_values: Raw = NULL
    depends_on: tuple[str, ...] = ()
    tainted: bool = False
    deposed_key: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan:
    engine_version: str | None = None
    timestamp: datetime | None = None
    errored: bool = False
    partial: Partial | None = None
    has_state: bool = True
    tofu_files: bool = True  # Whether the engine reads them.
    outputs_change: bool = False
    outputs: Mapping[str, Body] = field(default_factory=dict)
    variables: Mapping[str, Value] | None = None  # None if they could not be read.
    defaults: Mapping[str, Value] = field(default_factory=dict)
    configuration: Configuration = field(default_factory=Configuration)
    configuration_digest: str | None = None  # Stands in for missing source, though it is blind to locals.
    sensitive_inputs: tuple[Value, ...] = ()  # Of variables and outputs that are declared sensitive.
    resources: tuple[Change, ...] = ()  # Unchanged ones and data sources read at apply included.
    destroyed: tuple[Change, ...] = ()  # What a destroy plan has in place of `resources`.
    drift: tuple[Change, ...] = ()
    state: Mapping[str, StateResource] = field(default_factory=dict)  # By address; nothing deposed.
    invocations: tuple[str, ...] = ()  # The `action` blocks that an apply would run.
    failed_checks: tuple[str, ...] = ()

    @classmethod
    def clean(cls, engine_version: str | None, variables: Mapping[str, Value] | None) -> "Plan":
        """Stands for a plan without changes whose JSON was never made."""
        return cls(engine_version=engine_version, variables=variables)

    def marked(self, partial: Partial | None) -> "Plan":
        """A destroy plan's deletes are set apart: they do not show how objects differ from the source."""
        if partial is None or self.partial is Partial.DESTROY:
            return self
        if partial is Partial.DESTROY:
            return replace(self, partial=partial, resources=(), destroyed=self.changes)
        return replace(self, partial=partial)

    @property
    def complete(self) -> bool:
        return self.partial is None

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """Managed resources with a real action."""
        return tuple(r for r in self.resources if r.mode == "managed" and r.action not in NO_ACTION)

    @property
    def has_changes(self) -> bool:
        """Whether there is anything to apply, be it only an output, a move or an action."""
        return self.outputs_change or bool(self.invocations or self.counts())

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the plan says that no finding will. They name blocks, and quote no value or message."""
        warnings = []
        if self.partial:
            warnings.append(f"The plan is partial: {self.partial.value}. It resolves no finding.")
        if self.invocations:
            warnings.append(f"An apply would invoke {in_a_line(self.invocations, 3)}.")
        if self.failed_checks:
            warnings.append(f"Checks fail in {in_a_line(self.failed_checks, 3)}. Plan by hand to see why.")
        return tuple(warnings)

    def counts(self) -> dict[str, int]:
        counts = Counter(change.action for change in (*self.changes, *self.destroyed))
        counts["move"] = sum(resource.moved for resource in self.resources)
        counts["import"] = sum(resource.imported for resource in self.resources)
        return dict(+counts)

    def provider_config(self, change: Change) -> str | None:
        """The provider configuration that a resource uses, as in "aws.west". None if its block is gone.

        Before Terraform 1.2 a plan does not say what a module was passed, so each call has keys of its own.
        """
        return self.configuration.provider_key(change.block)

    def module_source(self, change: Change) -> tuple[str, str | None] | None:
        """The source, less credentials, and version constraint of the nearest downloaded module around it."""
        return self.configuration.module_source(change.module_address)
