"""One plan beside what is remembered: the facts that every rule may ask for."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tfwatch.diagnosis.comparison import same, without_noise
from tfwatch.diagnosis.evidence import Evidence
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.memory import MAX_ATTRIBUTES, FindingMemory, Stamp, WorkspaceMemory, load
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.secrets import Secrets
from tfwatch.plans.addresses import without_keys
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import NO_ACTION, Change, Plan
from tfwatch.plans.values import Value, child

if TYPE_CHECKING:
    from tfwatch.plans.tracing.tracer import Tracer

_NOTHING_REMEMBERED = FindingMemory()


def key_of(change: Change) -> Key:
    return Key(change.address, change.deposed)


@dataclass(frozen=True)
class Memory:
    """What the last report asked to have kept, as opaque JSON text. Open findings only."""

    workspace: str | None = None
    findings: Mapping[Key, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanContext:
    capture: Capture
    remembered: Memory
    at: datetime
    fingerprint: Fingerprinter
    recurrence: int
    after_apply: bool = False  # A complete apply has just succeeded.
    applied_commit: str | None = None  # The commit that it applied, if that is known.
    last_plan_applied_at: datetime | None = None  # If what it applied was the last plan itself.
    exclusive: bool = False  # The plan held the state's lock, so it overlapped no apply.
    computed_inputs: bool = False  # A wrapper such as Terragrunt works out the variables for each plan.
    evidence: Evidence = field(default_factory=Evidence)
    targeted: bool = False  # The caller says that the plan leaves resources out.

    def given(self, evidence: Evidence) -> "PlanContext":
        """It keeps what has been parsed and traced so far, none of which rests on evidence."""
        informed = copy(self)
        object.__setattr__(informed, "evidence", evidence)
        return informed

    @property
    def now(self) -> datetime:
        return self.plan.timestamp or self.at

    @property
    def partial(self) -> bool:
        return self.targeted or not self.plan.complete

    @cached_property
    def last(self) -> WorkspaceMemory | None:
        """The last full plan."""
        return self.kept if self.kept.key_id else None

    @cached_property
    def kept(self) -> WorkspaceMemory:
        return load(self.remembered.workspace or "{}", WorkspaceMemory)

    @cached_property
    def open(self) -> Mapping[Key, FindingMemory]:
        return {key: load(text, FindingMemory) for key, text in self.remembered.findings.items()}

    @cached_property
    def reported_apply(self) -> tuple[str, int | None] | None:
        """What tells a retry of the same report."""
        commit = self.capture.commit
        applied = self.applied_commit or (commit.id if commit else None)
        return (applied[:7], self.capture.serial) if self.after_apply and applied else None

    @property
    def newly_applied(self) -> bool:
        """Reported, and no retry. Where the commit is unknown, the same serial is enough to make it one."""
        report, last = self.reported_apply, self.kept.last_apply
        if report is None or last is None:
            return self.after_apply
        (_, serial), (_, last_serial) = report, last
        may_be_the_same = self.applied_commit is None and serial is not None and serial == last_serial
        return report != last and not may_be_the_same

    @property
    def plan(self) -> Plan:
        return self.capture.plan

    @cached_property
    def tracer(self) -> "Tracer":
        from tfwatch.plans.tracing.tracer import Tracer  # A clean run does without the parser.

        return Tracer(self.capture.snapshot, self.plan)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.plan)

    @cached_property
    def fingerprint_names(self) -> Callable[[Hashable], str]:
        """For paths and causes, which most changes of a plan share."""
        return cache(self.fingerprint)

    @cached_property
    def workspace(self) -> WorkspaceMemory:
        snapshot, variables = self.capture.snapshot, self.plan.variables
        source = snapshot.digest if snapshot else self.plan.configuration_digest
        return WorkspaceMemory(
            key_id=self.fingerprint.key_id,
            serial=self.capture.serial,
            engine=self.plan.engine_version,
            providers=snapshot.providers if snapshot else {},
            source=source and self.fingerprint(source),
            variables=None if variables is None else self._fingerprints(variables),
            commit=self.capture.commit.id if self.capture.commit else None,
        )

    def _fingerprints(self, variables: Mapping[str, Value]) -> dict[str, str]:
        return {name: self.fingerprint((name, value)) for name, value in variables.items()}

    @property
    def comparable(self) -> WorkspaceMemory | None:
        """The last run, unless its fingerprints were made with another key."""
        return self.last if self.last and self.last.key_id == self.fingerprint.key_id else None

    @cached_property
    def edited_variables(self) -> list[str]:
        known = self.comparable.variables if self.comparable else None
        if known is None:
            return []
        defaults = self._fingerprints(self.plan.defaults)
        now = self.workspace.variables or {}
        return sorted(name for name in now if now[name] != known.get(name, defaults.get(name)))

    @cached_property
    def _revision(self) -> str:
        return self.fingerprint((self.workspace.source, self.workspace.variables))

    def stamp(self, change: Change) -> Stamp:
        now = self.workspace
        return Stamp(
            now.serial,
            now.engine,
            now.providers.get(change.provider_name),
            self._revision,
            now.commit,
            now.source,
        )

    def last_stamp(self, change: Change) -> Stamp | None:
        """The circumstances in which this resource was last planned, if they can be compared."""
        if memory := self.memory(change):
            return memory.stamp
        if not (last := self.comparable):
            return None
        edited = last.source != self.workspace.source or self.edited_variables
        provider = last.providers.get(change.provider_name)
        return Stamp(
            last.serial, last.engine, provider, "" if edited else self._revision, last.commit, last.source
        )

    def was(self, change: Change) -> Key | None:
        """The open finding that a change continues. It follows a move for as long as that is planned."""
        return self._continued.get(change)

    def finding(self, change: Change) -> FindingMemory:
        """What is remembered of the open finding. Its counts hold under any key."""
        was = self.was(change)
        return self.open[was] if was else _NOTHING_REMEMBERED

    def memory(self, change: Change) -> FindingMemory | None:
        """The same, if its fingerprints can be compared."""
        memory = self.finding(change)
        return memory if memory.key_id == self.fingerprint.key_id else None

    @cached_property
    def _continued(self) -> Mapping[Change, Key]:
        """A move that is still planned names its old address again, though its finding moved long ago."""
        continued = {key: key for key in self.open if key in self.resources}
        for key, change in self.resources.items():
            old = Key(change.previous_address or "", change.deposed)
            if change.moved and key not in self.open and old in self.open:
                successor = self.resources.get(old)
                if successor is None or self.open[old].action != successor.action:
                    continued.pop(old, None)
                    continued[key] = old
        return {self.resources[key]: old for key, old in continued.items()}

    @cached_property
    def resources(self) -> Mapping[Key, Change]:
        return {key_of(change): change for change in self.plan.resources}

    def changing(self, address: str) -> Change | None:
        """A resource with a planned action, or a data source that is read only during the apply."""
        change = self.resources.get(Key(address))
        return change if change and change.action != "no-op" else None

    @cached_property
    def changing_by_block(self) -> Mapping[str, list[Change]]:
        found = defaultdict(list)
        for change in self.resources.values():
            if change.action != "no-op" and not change.deposed:
                found[without_keys(change.address)].append(change)
        return found

    @cached_property
    def resolved(self) -> Mapping[str, FindingMemory]:
        """Resources that had a change in the last plan and have none in this one."""
        going_on = {self.was(change) for change in self.resources.values() if change.action not in NO_ACTION}
        return {
            key.address: memory
            for key, memory in self.open.items()
            if memory.action
            and key not in going_on
            and not key.deposed
            and (key in self.resources or not self.partial)
        }

    @cached_property
    def destroys(self) -> int:
        return sum(change.action in ("replace", "delete") for change in self.plan.changes)

    @cached_property
    def _drift(self) -> Mapping[Key, Change]:
        return {key_of(change): change for change in self.plan.drift}

    def gone(self, change: Change) -> bool:
        drift = self._drift.get(key_of(change))
        return drift is not None and drift.action == "delete"

    def stored(self, change: Change) -> Value:
        """The resource as the state holds it, before this plan's refresh."""
        return (self._drift.get(key_of(change), change) if self._drift else change).before

    def state(self, change: Change) -> dict[str, str]:
        """Fingerprints of the attributes that the refresh left alone. Only an apply changes those."""
        stored = self.stored(change)
        names = sorted(stored, key=lambda name: name != "id") if isinstance(stored, dict) else []
        if stored is not change.before and not self.gone(change):
            names = [name for name in names if same(child(stored, name), child(change.before, name))]
        return {name: self.attribute(change, name) for name in names[:MAX_ATTRIBUTES]}

    def attribute(self, change: Change, name: str) -> str:
        return self.fingerprint_of(child(self.stored(change), name))

    def fingerprint_of(self, value: Value) -> str:
        return self.fingerprint(without_noise(value))
