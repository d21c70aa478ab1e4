"""What the installed tfwatch offers, found mostly by using it, so that this runs against any release."""

import hmac
import json
import os
import shlex
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import httpx
import typer.main
from prometheus_client.parser import text_string_to_metric_families

from tests.release.shapes import keys_allowed, keys_in, words_for
from tests.support.cli import Cli
from tests.support.receivers import receiver
from tests.support.stacks import write
from tfwatch.cli.main import app
from tfwatch.config.settings import Settings

SECRET = "signs the webhook"
SOURCE = """\
resource "thing" "stamp" { size = timestamp() }
resource "thing" "follower" { size = thing.stamp.id }
resource "thing" "resized" { size = 2 }
"""
FAILING_ENGINE = "#!/bin/sh\nexit 1\n"
EVERY_KIND = "phantom,suspected,pending,drift,recurring,hazard,any"
# In the order in which they are run, each with its exit code.
COMMANDS = {
    "check changes.json --source stack": 3,
    "ingest changes.json -w prod --source stack --serial 1": 0,
    f"ingest again.json -w prod --source stack --serial 1 --fail-on {EVERY_KIND}": 3,
    "scan broken": 1,
    "silence add resized --for 1d": 0,
    "status": 0,
    "explain stamp": 0,
    "history stamp": 0,
    "runs": 0,
    "runs show 1": 0,
    "silence list": 0,
    "silence remove 1": 0,
    "report": 0,
    "reset stamp": 0,
    "ingest changes.json -w old": 0,
    "rename old new": 0,
    "doctor --notify": 1,
    "db backup copy.db": 0,
    "db prune": 0,
    "db rekey": 0,
}
OUTSIDE_THE_API = (
    "/",
    "/workspaces/prod",
    "/findings/1",
    "/report",
    "/silences",
    "/healthz",
    "/readyz",
    "/metrics",
)


def observe(folder):
    """{topic: {place: {word}}}"""
    with receiver() as webhook, receiver() as alertmanager:
        cli = _project(folder, webhook, alertmanager)
        answers = list(_answers(cli))
        with cli.start("serve") as daemon, httpx.Client(base_url=daemon.url, trust_env=False) as http:
            routes, metrics = list(_routes(http)), list(_metrics(http))
    schema = Settings.model_json_schema()
    topics = {
        "commands": _commands(typer.main.get_command(app), "tfwatch"),
        "config": keys_allowed(schema, "tfwatch.yaml ", schema),
        "json": answers,
        "routes": routes,
        "metrics": metrics,
        "messages": [*_webhooks(webhook.requests), *_alerts(alertmanager.requests)],
    }
    return {topic: _by_place(pairs) for topic, pairs in topics.items()}


def _by_place(pairs):
    places = defaultdict(set)
    for place, word in pairs:
        places[place.strip()].add(word)
    return places


def _commands(command, place):
    """Arguments go by position, since their names are not typed."""
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from ((place, f"argument-{number}") for number, _ in enumerate(arguments, 1))
    for parameter in command.params:
        if parameter.envvar:
            yield place, f"${parameter.envvar}"
        if parameter in arguments:
            continue
        values = parameter.type_descriptor.choices or ["VALUE"]
        for flag in parameter.opts + parameter.secondary_opts:
            words = [flag] if parameter.is_flag else [f"{flag}={value}" for value in values]
            yield from ((place, word) for word in words)
    for name, inner in getattr(command, "commands", {}).items():
        yield place, name
        yield from _commands(inner, f"{place} {name}")


def _project(folder, webhook, alertmanager):
    """A phantom, its cascade, a real change with a hazard, and a workspace that fails."""
    changes = [_replaced("stamp"), _replaced("follower"), _replaced("resized", size=2)]
    plan = {
        "format_version": "1.2",
        "terraform_version": "1.15.5",
        "planned_values": {},
        "resource_changes": changes,
    }
    for name, hours_ago in {"changes.json": 2, "again.json": 1}.items():
        made = datetime.now(UTC) - timedelta(hours=hours_ago)
        write(folder, {name: json.dumps(plan | {"timestamp": made.isoformat()})})
    write(folder, {"stack/main.tf": SOURCE, "terraform": FAILING_ENGINE})
    (folder / "terraform").chmod(0o755)
    cli = Cli(folder, {"PATH": os.pathsep.join([str(folder), os.defpath])})
    cli.configure(
        external_url="http://127.0.0.1",
        workspaces=[{"name": "broken", "path": "stack", "schedule": "1d"}],
        notify=[
            {"type": "webhook", "url": webhook.url, "secret": SECRET},
            {"type": "alertmanager", "urls": [alertmanager.url]},
        ],
    )
    return cli


def _replaced(name, **known):
    change = {
        "actions": ["delete", "create"],
        "before": {"id": "i-1", "size": 1},
        "after": known,
        "after_unknown": {"id": True, "size": not known},
        "before_sensitive": {},
        "after_sensitive": dict.fromkeys(known, True),
        "replace_paths": [["size"]],
    }
    return {"address": f"thing.{name}", "mode": "managed", "type": "thing", "name": name, "change": change}


def _answers(cli):
    for line, code in COMMANDS.items():
        words = shlex.split(line)
        name = " ".join(words[:2]) if words[0] in ("silence", "runs", "db") else words[0]
        yield from keys_in(cli.json(*words, code=code), f"{name} ")


def _routes(http):
    for path in OUTSIDE_THE_API:
        yield f"GET {path}", http.get(path).raise_for_status().headers["Content-Type"].partition(";")[0]
    document = http.get("/api/v1/openapi.json").json()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                words = words_for(parameter["name"], parameter["schema"], document)
                yield from ((route, word) for word in words)
            successes = {code: body for code, body in operation["responses"].items() if code < "300"}
            for part, body in {"takes": operation.get("requestBody", {}), **successes}.items():
                for media_type, content in body.get("content", {}).items():
                    yield route, f"{part}:{media_type}"
                    yield from keys_allowed(content.get("schema", {}), f"{route} {part} ", document)
    yield from keys_in(http.get("/api/v1/runs/999").json(), "an error ")


def _metrics(http):
    for family in text_string_to_metric_families(http.get("/metrics").text):
        if family.name.startswith("tfwatch_"):
            yield family.name, family.type
            labels = {label for sample in family.samples for label in sample.labels}
            yield from ((family.name, f"{{{label}}}") for label in labels)


def _webhooks(requests):
    for request in requests:
        digest = hmac.digest(SECRET.encode(), request.body, "sha256").hex()
        expected = {
            "Content-Type": "application/json",
            "X-Tfwatch-Id": request.json["id"],
            "X-Tfwatch-Event": request.json["event"],
            "X-Tfwatch-Signature": f"sha256={digest}",
        }
        yield from (("webhook headers", name) for name in expected if request.headers[name] == expected[name])
        yield from keys_in(request.json, f"webhook {request.json['event']} ")


def _alerts(requests):
    for request in requests:
        for alert in request.json:
            yield from keys_in(alert, f"alertmanager {alert['labels']['alertname']} ")
