"""Plans written by hand, in the shape that `terraform show -json` gives them."""

import json
import re

from tfwatch.plans.addresses import without_keys
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot

ACTIONS = {"replace": ["delete", "create"]}
TIMESTAMP = "2026-03-01T09:30:15Z"


class Unknown:
    def __repr__(self):
        return "UNKNOWN"


UNKNOWN = Unknown()


def _known(value):
    if isinstance(value, dict):
        return {key: _known(part) for key, part in value.items() if part is not UNKNOWN}
    if isinstance(value, list):
        return [_known(part) for part in value]
    return None if value is UNKNOWN else value


def _unknown(value):
    if isinstance(value, dict):
        return {key: _unknown(part) for key, part in value.items()}
    return [_unknown(part) for part in value] if isinstance(value, list) else value is UNKNOWN


def entry(address, action, before=None, after=None, *, forces=(), sensitive=None, stored=None, **more):
    """One resource. `stored` is what the state held before the refresh, if that differs from `before`."""
    *_, kind, name = without_keys(address).split(".")
    module, mode, index = re.fullmatch(
        rf"(?:(.*?)\.)??(data\.)?{kind}\.{name}(?:\[(.*)\])?", address
    ).groups()
    change = {
        "actions": ACTIONS.get(action, [action]),
        "before": before,
        "after": before if action == "no-op" else _known(after),
        "after_unknown": _unknown(after) or {},
        "before_sensitive": sensitive or {},
        "after_sensitive": sensitive or {},
        "replace_paths": [[path] if isinstance(path, str) else path for path in forces],
    }
    identity = {"address": address, "mode": "data" if mode else "managed", "type": kind, "name": name}
    place = {"module_address": module or "", "index": index and json.loads(index)}
    return identity | place | {"change": change, "stored": stored} | more


def on_old_engine(resource):
    newer = ("before_sensitive", "after_sensitive", "replace_paths")
    return resource | {"change": {key: part for key, part in resource["change"].items() if key not in newer}}


def _drift(resource):
    now = resource["change"]["before"]
    change = {"actions": ["update" if now else "delete"], "before": resource["stored"], "after": now}
    return resource | {"change": change}


def document(*resources, variables=None, secret_variables=(), **more):
    state = [
        {key: r.get(key) for key in ("address", "mode", "index")}
        | {"values": r["change"]["before"], "depends_on": r.get("depends_on", []), "tainted": "tainted" in r}
        for r in resources
        if r["change"]["before"]
    ]
    declared = {name: {"sensitive": True} for name in secret_variables}
    return {
        "format_version": "1.2",
        "terraform_version": "1.9.0",
        "timestamp": TIMESTAMP,
        "variables": {name: {"value": value} for name, value in (variables or {}).items()},
        "resource_changes": [
            r for r in resources if r["mode"] == "managed" or r["change"]["actions"] == ["read"]
        ],
        "resource_drift": [_drift(resource) for resource in resources if resource["stored"]],
        "prior_state": {"values": {"root_module": {"resources": state}}},
        "configuration": {"root_module": {"variables": declared}},
    } | more


def plan(*resources, **more):
    return read_plan(json.dumps(document(*resources, **more)).encode(), "plan.json")


def snapshot(source, **modules):
    """`source` is the text of main.tf, or the files by path."""
    return Snapshot({"main.tf": source} if isinstance(source, str) else source, {"": ".", **modules})
