"""What was already there, so that a branch fails only for what it adds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from msgspec import structs

from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.lookahead import outlook
from tfwatch.diagnosis.model import Diagnosis, Key, Verdict, rank
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.programs import has_code
from tfwatch.engine.terragrunt.includes import with_unit
from tfwatch.findings.real_changes import riding
from tfwatch.findings.traits import Trait
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import Snapshot, read_directory
from tfwatch.watch.views import FindingView, Status


@dataclass(frozen=True)
class BaseRevision:
    """A root module as it was at another commit."""

    name: str
    directory: Path | None  # None if the workspace did not exist.
    workspace: Workspace | None


@dataclass(frozen=True)
class Baseline:
    name: str | None = None
    findings: Mapping[Key, Diagnosis | FindingView] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    source: Snapshot | None = None

    def has(self, key: Key, now: Diagnosis) -> bool:
        """A worse verdict, another attribute or another hazard makes a finding new."""
        then = self.findings.get(key)
        return (
            then is not None
            and rank(then.verdict) <= rank(now.verdict)
            and set(then.attributes) >= set(now.attributes)
            and set(then.hazards) >= set(now.hazards)
        )

    def added_to(self, key: Key, now: Diagnosis) -> set[Trait]:
        """What the real changes count as that ride on an old finding, and did not before."""
        before = {(tuple(value.path), value.verdict) for value in riding(self.findings[key])}
        added = (value for value in riding(now) if (tuple(value.path), value.verdict) not in before)
        return {trait for value in added for trait in (Trait(value.verdict), Trait.ANY)}


def of_history(status: Status) -> Baseline:
    findings = {Key(finding.address, finding.deposed): finding for finding in status.findings}
    return Baseline(f"the history of {status.workspaces[0].name}", findings)


def of_revision(
    revision: BaseRevision, capture: Capture, plan: Callable[[Path], Capture] | None, at: datetime
) -> Baseline:
    """Plan the revision if there is a way to. Otherwise its source can still vouch for a proven phantom."""
    name, base = revision.name, revision.directory
    if base is None:
        return Baseline(name, source=Snapshot({}, {}))
    warnings: tuple[str, ...] = ()
    as_it_was = with_unit(replace(capture, snapshot=read_directory(base)), base)
    source = as_it_was.snapshot
    if plan and has_code(base):
        try:
            return Baseline(name, outlook(plan(base), at).findings, source=source)
        except RunFailed as failed:
            warnings = (f"Compared only the source of {name}. Its plan failed: {failed.failure.message}",)
    found = outlook(as_it_was, at).findings
    # The plan is the branch's, so the real changes that ride on a phantom may be the branch's too.
    proven = {
        key: structs.replace(each, blames=())
        for key, each in found.items()
        if each.verdict is Verdict.PHANTOM
    }
    return Baseline(name, proven, warnings, source)
