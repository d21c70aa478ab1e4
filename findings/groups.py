"""Groups: the open findings, in any workspaces, that one edit would end."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tfwatch.diagnosis.model import Diagnosis
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.severity import Severity, severity
from tfwatch.plans.snapshot import in_download
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


class Member(NamedTuple):
    workspace: WorkspaceRow
    family: Family[Finding]

    @property
    def order(self) -> Severity:
        root = self.family.root
        return severity(root.diagnosis, self.workspace.name, root.address)


@dataclass(frozen=True)
class Group:
    id: str
    members: Sequence[Member]  # Worst first.

    @property
    def worst(self) -> Finding:
        return self.members[0].family.root

    @property
    def origin(self) -> str:
        return origin(self.worst.diagnosis)

    @property
    def workspaces(self) -> list[str]:
        return sorted({member.workspace.name for member in self.members})

    @property
    def modules(self) -> list[str]:
        """Each source and version that its members use."""
        return sorted({name for member in self.members if (name := module(member.family.root.diagnosis))})


def groups(workspaces: Iterable[OpenFindings], *, silenced: bool = False) -> list[Group]:
    """Worst first. Silenced findings are left out unless they are asked for."""
    return grouped(
        Member(current.workspace, family)
        for current in workspaces
        for family in families(current.findings if silenced else current.unsilenced)
    )


def grouped(members: Iterable[Member]) -> list[Group]:
    """Worst first."""
    found = defaultdict(list)
    for member in sorted(members, key=lambda member: member.order):
        found[member.family.root.group].append(member)
    return [Group(*each) for each in found.items()]


def origin(diagnosis: Diagnosis) -> str:
    """Where the edit would go, for people: "acme/service/aws 2.1.0 main.tf:15". Empty if unknown."""
    name, location = module(diagnosis), diagnosis.location
    if location is None:
        return name or ""
    if name is None:
        return f"{location.path}:{location.line}"
    download = in_download(location.file)  # Or else the root module is one, under Terragrunt.
    return f"{name} {download.path if download else location.file}:{location.line}"


def module(diagnosis: Diagnosis) -> str | None:
    """A downloaded module's source and version. A source in git has its version in it."""
    source = diagnosis.module_source
    return source and f"{source} {diagnosis.module_version or ''}".rstrip()
