"""Small plans in the engine's JSON format, and a quick way to record a series of them."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.watch.local import LocalService
from tfwatch.watch.runs.attempt import Attempt
from tfwatch.watch.runs.record import record
from tfwatch.watch.watcher import Watcher

ACTIONS = {"replace": ["delete", "create"]}
BROKEN = Failure(FailureKind.SYNTAX, "main.tf:1: Unclosed configuration block", "Close it.")


def change(address, action="replace", before=None, after=None, unknown=(), **extra):
    """By default, a replacement that a change of `size` forces. `unknown` names attributes."""
    before, after = before or {"size": 1}, after or {"size": 2}
    differing = [[name] for name in {*after, *unknown} if name in unknown or before.get(name) != after[name]]
    kind, name = address.partition("[")[0].split(".")[-2:]
    body = {
        "actions": ACTIONS.get(action, [action]),
        "before": None if action == "create" else {"id": "i-1", **before},
        "after": None if action == "delete" else {k: v for k, v in after.items() if k not in unknown},
        "after_unknown": dict.fromkeys(unknown, True) | {"id": action in ("create", "replace")},
        "before_sensitive": {},
        "after_sensitive": {},
        "replace_paths": sorted(differing) if action == "replace" else [],
    }
    if action == "update":
        body["after"]["id"] = "i-1"
    return {"address": address, "mode": "managed", "type": kind, "name": name, "change": body, **extra}


def plan_json(*changes, **keys):
    state = [{"address": each["address"], "values": each["change"]["before"]} for each in changes]
    document = {
        "format_version": "1.2",
        "terraform_version": "1.15.5",
        "planned_values": {},
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": [each for each in state if each["values"]]}}},
    }
    return json.dumps({key: value for key, value in (document | keys).items() if value is not None}).encode()


# With this source, STAMP is a proven phantom and FOLLOWER is its cascade.
SOURCE = """\
resource "thing" "stamp" { size = timestamp() }
resource "thing" "follower" { size = thing.stamp.id }
"""
STAMP, FOLLOWER = (change(f"thing.{name}", unknown=["size"]) for name in ("stamp", "follower"))


@dataclass
class Recorder:
    """Records runs an hour apart, by a clock of its own."""

    home: object
    database: object
    now: datetime = datetime(2026, 3, 2, tzinfo=UTC)
    config: Config = None
    root: str = None  # With one, all workspaces plan the same root module, and so can share a group.

    def configure(self, **settings):
        self.config = Config(Settings.model_validate(settings))

    @property
    def watcher(self):
        return Watcher(self.config or Config(), self.home, self.database, lambda: self.now)

    @property
    def service(self):
        return LocalService(self.watcher)

    def plan(self, *changes, times=1, keys=None, serial=1, commit=None, source=SOURCE, **attempt):
        plan = read_plan(plan_json(*changes, **keys or {}), "plan")
        capture = Capture(plan, Snapshot({"main.tf": source}, {"": "."}, root=self.root), serial, commit)
        return [self._record(capture, commit=commit, **attempt) for _ in range(times)][-1]

    def fail(self, failure=BROKEN, times=1, **attempt):
        return [self._record(failure, **attempt) for _ in range(times)][-1]

    def findings(self):
        return {finding.address: finding for finding in self.service.status().findings}

    def _record(self, outcome, workspace="prod", **attempt):
        self.now += timedelta(hours=1)
        return record(
            self.watcher, Attempt(workspace=workspace, outcome=outcome, **{"at": self.now} | attempt)
        ).run
