"""Feed plans to `diagnose` one after another, keeping its memory as the database would."""

from datetime import UTC, datetime

import msgspec

from tests.plans.support import UNKNOWN, entry, plan, snapshot
from tfwatch.diagnosis.diagnose import Memory, diagnose
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.plans.capture import Capture

NOW = datetime(2026, 3, 1, tzinfo=UTC)


def block(body="", name="a"):
    return f'resource "thing" "{name}" {{\n  {body}\n}}\n'


def update(before, after, *, id="1", **more):
    """thing.a, with `value` going from one thing to another."""
    if "stored" in more:
        more["stored"] = {"id": id, "value": more["stored"]}
    return entry("thing.a", "update", {"id": id, "value": before}, {"id": id, "value": after}, **more)


def replace(before, after, *, id="1", address="thing.a", **more):
    sides = {"id": id, "value": before}, {"id": UNKNOWN, "value": after}
    return entry(address, "replace", *sides, **{"forces": ["value"], **more})


class Watcher:
    """One workspace. `source` and `serial` hold until they are set again."""

    def __init__(self, source=None, modules=None, **options):
        self.source = block("value = var.value") if source is None else source
        self.modules = modules or {}
        self.serial = 1
        self.key = b"key"
        self.options = options
        self.memory = Memory()
        self.everything = b""  # All that would have been stored.

    def capture(self, capture, **options):
        self.report = report = diagnose(
            capture, self.memory, at=NOW, fingerprinter=Fingerprinter(self.key), **self.options, **options
        )
        kept = dict(self.memory.findings) if options.get("partial") else {}
        self.memory = Memory(
            report.workspace_memory, kept | {k: o.memory for k, o in report.findings.items()}
        )
        self.everything += msgspec.json.encode(
            [report.workspace_memory, report.warnings, *report.findings.values()]
        )
        return {key.address: outcome.diagnosis for key, outcome in report.findings.items() if not key.deposed}

    def all(
        self, *resources, times=1, told=False, partial=False, commit=None, applied=None, evidence=None, **more
    ):
        source = snapshot(self.source, **self.modules) if self.source else None
        capture = Capture(plan(*resources, **more), source, self.serial, commit)
        return [
            self.capture(
                capture, after_apply=told, applied_commit=applied, evidence=evidence, partial=partial
            )
            for _ in range(times)
        ][-1]

    def see(self, *resources, **more):
        """The diagnosis of the first resource."""
        findings = self.all(*resources, **more)
        return findings.get(resources[0]["address"]) if resources else None

    def edit(self):
        self.source += "\n# edited\n"
        return self

    def apply(self):
        self.serial += 1
        return self

    def clean(self):
        self.see()
        return self


def answer(diagnosis):
    return f"{diagnosis.verdict} {diagnosis.cause}"
