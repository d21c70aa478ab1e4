"""Which findings a silence or an `ignore` rule hides."""

from collections.abc import Iterable, Sequence

from tfwatch.config.alerting import Ignore
from tfwatch.config.patterns import matches
from tfwatch.diagnosis.model import Cause, Diagnosis
from tfwatch.findings.cascades import families
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow


def muted(findings: Sequence[Finding], silences: Sequence[SilenceRow], rules: Sequence[Ignore]) -> set[int]:
    """The ids of the hidden ones among a workspace's findings, given that workspace's silences and rules."""
    if not silences and not rules:
        return set()
    by_address: dict[str, list[SilenceRow]] = {}
    for silence in silences:
        by_address.setdefault(silence.address, []).append(silence)
    hidden = {f.id for f in findings if _is_muted(f, by_address.get(f.address, ()), rules)}
    for root, cascade in families(findings):
        if root.id in hidden:
            hidden.update(follower.id for follower in cascade if _only_follows(follower.diagnosis))
    return hidden


def covers(pattern: str, path: Sequence[str | int]) -> bool:
    """`tags` covers every tag, and `tags.Owner` that one alone."""
    return any(matches(pattern, ".".join(map(str, path[: depth + 1]))) for depth in range(len(path)))


def blamed_paths(diagnosis: Diagnosis) -> list[tuple[str | int, ...]]:
    if diagnosis.action == "delete":  # More than any attribute, so no rule about one can hide it.
        return []
    paths = [blame.path for blame in diagnosis.blames if blame.path]
    detailed = {path[0] for path in paths}
    return paths + [(attribute,) for attribute in diagnosis.attributes if attribute not in detailed]


def _is_muted(finding: Finding, silences: Iterable[SilenceRow], rules: Iterable[Ignore]) -> bool:
    diagnosis = finding.diagnosis
    silences = [silence for silence in silences if silence.action == diagnosis.action]
    rules = [rule for rule in rules if _names(rule.address, finding.address)]
    if any(rule.attribute is None for rule in rules):
        return True
    paths = blamed_paths(diagnosis)
    if not paths:
        return any(not silence.attributes for silence in silences)
    patterns = [pattern for silence in silences for pattern in silence.attributes]
    patterns += [rule.attribute for rule in rules if rule.attribute]
    return all(any(covers(pattern, path) for pattern in patterns) for path in paths)


def _names(pattern: str, address: str) -> bool:
    """A resource's address also names its instances."""
    return matches(pattern, address) or matches(f"{pattern}[*]", address)


def _only_follows(diagnosis: Diagnosis) -> bool:
    """A change of its own, riding along in a cascade, must not be hidden with the root."""
    return all(blame.cause in (Cause.CASCADE, Cause.DEFERRED_READ) for blame in diagnosis.blames)
