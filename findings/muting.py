"""Which findings a silence or an `ignore` rule hides."""

from collections.abc import Iterable, Sequence

from tfwatch.config.alerting import Ignore
from tfwatch.config.patterns import is_glob, matches
from tfwatch.diagnosis.model import REAL, Cause, Diagnosis
from tfwatch.findings.cascades import families
from tfwatch.findings.real_changes import beside, dotted, riding
from tfwatch.plans.values import ValuePath
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow, WorkspaceRow

FOLLOWING = (Cause.CASCADE, Cause.DEFERRED_READ)


def muted(findings: Sequence[Finding], silences: Sequence[SilenceRow], rules: Sequence[Ignore]) -> set[int]:
    """The ids of the hidden ones among a workspace's findings, given that workspace's silences and rules."""
    if not silences and not rules:
        return set()
    by_subject: dict[str, list[SilenceRow]] = {}
    for silence in silences:
        by_subject.setdefault(silence.group_id or silence.address, []).append(silence)
    hidden = set()
    for root, cascade in families(findings):
        if _is_muted(root, by_subject.get(root.address, []) + by_subject.get(root.group, []), rules):
            hidden.add(root.id)
            hidden.update(follower.id for follower in cascade if _only_follows(follower, root))
        hidden.update(each.id for each in cascade if _is_muted(each, by_subject.get(each.address, ()), rules))
    return hidden


def behind(
    finding: Finding, root: Finding, silences: Sequence[SilenceRow], rules: Sequence[Ignore]
) -> tuple[list[SilenceRow], list[Ignore]]:
    """Of a workspace's silences and rules, those for this finding, or for the root that it only follows."""
    named = {finding.address: finding}
    if finding is root or _only_follows(finding, root):
        named |= {root.address: root, root.group: root}
    found = ((silence, named.get(silence.group_id or silence.address)) for silence in silences)
    return (
        [silence for silence, subject in found if subject and _is_for(silence, subject)],
        [rule for rule in rules if any(_names(rule.address, each.address) for each in named.values())],
    )


def reaches(silence: SilenceRow, workspace: WorkspaceRow) -> bool:
    if silence.workspace_id or silence.workspaces is None:
        return silence.workspace_id == workspace.id
    return matches(silence.workspaces, workspace.name)


def confine(silence: SilenceRow, workspace_id: int, name: str) -> None:
    """Narrow a silence for many to one workspace. A name with a wildcard in it would match others too."""
    silence.workspaces, silence.workspace_id = name, workspace_id if is_glob(name) else None


def covers(pattern: str, path: ValuePath) -> bool:
    """`tags` covers every tag, and `tags.Owner` that one alone. A key's quotes may be left out."""
    parents = [path[: depth + 1] for depth in range(len(path))]
    spellings = {*map(dotted, parents), *(".".join(map(str, each)) for each in parents)}
    return any(matches(pattern, spelling) for spelling in spellings)


def blamed_paths(diagnosis: Diagnosis) -> list[ValuePath]:
    if diagnosis.action == "delete":  # More than any attribute, so no rule about one can hide it.
        return []
    paths = [blame.path for blame in diagnosis.blames if blame.path]
    detailed = {path[0] for path in paths}
    return paths + [(attribute,) for attribute in diagnosis.attributes if attribute not in detailed]


def own_paths(diagnosis: Diagnosis) -> list[ValuePath]:
    """The blamed paths, less those of a real change or of drift that rides along."""
    riders = {tuple(value.path) for value in riding(diagnosis)}
    riders |= {each.path for each in diagnosis.blames if each.drifted and each.verdict != diagnosis.verdict}
    return [path for path in blamed_paths(diagnosis) if path not in riders]


def _is_muted(finding: Finding, silences: Iterable[SilenceRow], rules: Iterable[Ignore]) -> bool:
    diagnosis = finding.diagnosis
    silences = [silence for silence in silences if _is_for(silence, finding)]
    rules = [rule for rule in rules if _names(rule.address, finding.address)]
    if not silences and not rules:
        return False
    if any(rule.attribute is None for rule in rules):
        return True
    paths = blamed_paths(diagnosis)
    if not paths:
        return any(not silence.attributes for silence in silences)
    own = set(own_paths(diagnosis))
    covered = _covered([rule.attribute for rule in rules if rule.attribute], paths)
    for silence in silences:
        named = set(paths) if silence.group_id else _covered(silence.attributes, paths)
        # The phantom's silence stops at the phantom, however wide. What rides along needs one of its own.
        covered |= (named & own) or named
    return covered.issuperset(paths)


def _is_for(silence: SilenceRow, finding: Finding) -> bool:
    """A silence for many workspaces covers findings that its author never saw, so it is the more careful."""
    diagnosis = finding.diagnosis
    if silence.workspaces is None:
        return silence.action == diagnosis.action
    alike = silence.action in (None, diagnosis.action) and silence.cause == diagnosis.cause
    new_drift = finding.drifted and diagnosis.outside_edits > (silence.drift or {}).get(finding.id, -1)
    return alike and not new_drift and diagnosis.action != "delete"


def _covered(patterns: Sequence[str], paths: Iterable[ValuePath]) -> set[ValuePath]:
    return {path for path in paths if any(covers(pattern, path) for pattern in patterns)}


def _names(pattern: str, address: str) -> bool:
    """A resource's address also names its instances."""
    return matches(pattern, address) or matches(f"{pattern}[*]", address)


def _only_follows(follower: Finding, root: Finding) -> bool:
    """A change or a verdict of its own must not be hidden with the root."""
    diagnosis = follower.diagnosis
    if beside(root.diagnosis.verdict, [(follower.address, diagnosis)]):
        return False
    if diagnosis.action == "delete" and diagnosis.verdict in REAL:
        return False
    return all(blame.cause in FOLLOWING and not blame.drifted for blame in diagnosis.blames)
