"""Keep what is remembered of a finding when its root module moves, which is no edit of it."""

import posixpath
import re
from collections import defaultdict

from msgspec.structs import replace

from tfwatch.diagnosis.context import Memory
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.memory import FindingMemory, WorkspaceMemory, dump, load
from tfwatch.diagnosis.model import Diagnosis, Verdict
from tfwatch.plans.snapshot import LOCK_FILE, Snapshot, plain

# What has to be rewritten when a root module moves: the way up to a local module, and the state's address.
_WAY_UP = re.compile(r'(?<=")(?:\.\./)+')
_BACKEND = re.compile(r'^[ \t]*backend[ \t]+"[\w-]+"[ \t]*\{[^{}]*\}', re.MULTILINE)
_MODULE_SOURCE = re.compile(r'\bsource"?[ \t]*[=:][ \t]*"\.\.?/[^"\n]*"')


def code_digest(snapshot: Snapshot, fingerprint: Fingerprinter) -> str:
    """Unlike the snapshot's own digest, it is the same wherever the root module and its modules lie."""
    callers = defaultdict(list)
    for key, directory in sorted(snapshot.modules.items()):
        callers[directory].append(key)
    files = []
    for path, text in snapshot.files.items():
        if path != LOCK_FILE:
            directory, name = posixpath.split(path)
            code = _MODULE_SOURCE.sub(
                lambda source: _WAY_UP.sub("", source[0]), _BACKEND.sub("", plain(text))
            )
            files.append((callers.get(directory or ".", []), name, code))
    return fingerprint((sorted(files), snapshot.terragrunt))


def relocated(
    memory: Memory, last_code: str | None, snapshot: Snapshot | None, fingerprint: Fingerprinter
) -> tuple[str | None, Memory]:
    """This source's code digest, and the memory to diagnose its plan against."""
    if snapshot is None:
        return None, memory
    last, source = load(memory.workspace or "{}", WorkspaceMemory), fingerprint(snapshot.digest)
    if last_code and last.source == source:
        return last_code, memory
    code = code_digest(snapshot, fingerprint)
    if code != last_code:
        return code, memory
    findings = {key: restamped(text, last, source, fingerprint) for key, text in memory.findings.items()}
    return code, Memory(memory.workspace, findings)


def restamped(memory: str, last: WorkspaceMemory, source: str | None, fingerprint: Fingerprinter) -> str:
    """A proven finding's memory, as if the `last` plan had been made from this equivalent `source`."""
    remembered = load(memory, FindingMemory)
    is_proven = any(track.proof for track in remembered.values.values())
    if not is_proven or remembered.stamp.revision != fingerprint((last.source, last.variables)):
        return memory
    stamp = replace(remembered.stamp, source=source, revision=fingerprint((source, last.variables)))
    return dump(replace(remembered, stamp=stamp))


def is_same_change(earlier: str, later: str) -> bool:
    """Whether two memories are of one revision, engine and provider, and of the same values."""

    def facts(text: str) -> tuple[object, ...]:
        memory = load(text, FindingMemory)
        values = {name: (track.before, track.target) for name, track in memory.values.items()}
        return memory.action, memory.stamp.revision, memory.stamp.engine, memory.stamp.provider, values

    return facts(earlier) == facts(later)


def continued(
    earlier: tuple[Diagnosis, str], later: tuple[Diagnosis, str], *, same_change: bool
) -> tuple[Diagnosis, str]:
    """One finding that was followed under two names in turn. The second knew nothing of the first's proof."""
    (first, _), (second, _) = earlier, later
    keeps_proof = same_change and first.verdict is Verdict.PHANTOM and second.verdict is not Verdict.PHANTOM
    diagnosis, memory = earlier if keeps_proof else later
    streak = first.streak + second.streak
    both_phantom = first.verdict is second.verdict is Verdict.PHANTOM
    survived = (
        first.applies_survived + second.applies_survived if both_phantom else diagnosis.applies_survived
    )
    return (
        replace(diagnosis, trail=second.trail or diagnosis.trail, streak=streak, applies_survived=survived),
        dump(replace(load(memory, FindingMemory), streak=streak, survived=survived)),
    )
