"""What the stand-in for HCP Terraform holds: workspaces, and the runs that a test makes in them."""

import io
import itertools
import tarfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

CLONE_URL = "https://ci-bot:cl0ne-pass@github.com/acme/infra.git"

_numbers = itertools.count(1)


def archive_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, Link):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size = len(content.encode())
                tar.addfile(member, io.BytesIO(content.encode()))
    return packed.getvalue()


class Link(str):
    """In place of a file's content, the target of a symbolic link."""


@dataclass
class Record:
    type: str
    attributes: dict
    related: dict = field(default_factory=dict)
    download: bytes | None = None  # Empty while it is being made.
    id: str = ""

    def __post_init__(self):
        prefix = {"runs": "run", "workspaces": "ws"}.get(self.type, self.type[:4])
        self.id = f"{prefix}-{next(_numbers) * 7919 % 100_003:06}"  # Like the real ones, in no order.

    def json(self):
        relationships = {
            name: {"data": other and {"id": other.id, "type": other.type}}
            for name, other in self.related.items()
        }
        return {
            "id": self.id,
            "type": self.type,
            "attributes": self.attributes,
            "relationships": relationships,
        }


def _kebab(attributes):
    return {name.replace("_", "-"): value for name, value in attributes.items()}


def version(files, commit=None, subject="Edit", *, pull_request=False, url=CLONE_URL, **attributes):
    """With no `files`, it has been archived."""
    pushed = {
        "branch": "main",
        "commit-sha": commit,
        "commit-message": f"{subject}\n\nAnd a body.",
        "clone-url": url,
        "is-pull-request": pull_request,
    }
    return Record(
        "configuration-versions",
        {"status": "uploaded" if files else "archived", "speculative": False, **attributes},
        {"ingress-attributes": Record("ingress-attributes", pushed) if commit else None},
        files if isinstance(files, bytes) else files and archive_of(files),
    )


class Workspace:
    """Its clock starts a month ago, and moves on by a minute with all that happens."""

    def __init__(self, name, project=None, bindings=None, **attributes):
        described = {"name": name, "execution-mode": "remote", "working-directory": None, "tag-names": []}
        unrelated = dict.fromkeys(
            ("current-run", "latest-run", "current-assessment-result", "current-state-version")
        )
        self.record = Record("workspaces", described | _kebab(attributes), unrelated | {"project": project})
        self.bindings, self.runs, self.states, self.variables = bindings or {}, [], [], []
        self.now = (datetime.now(UTC) - timedelta(days=30)).replace(microsecond=0)

    def wait(self, **span):
        self.now += timedelta(**span)
        return self.now.isoformat()

    def queue(self, source, **attributes):
        described = {"status": "pending", "source": "tfe-configuration-version", "refresh": True}
        described |= {"created-at": self.wait(minutes=1), "status-timestamps": {}, "target-addrs": None}
        plan = Record("plans", {"status": "pending", "log-read-url": "https://localhost/s1gned-log"})
        run = Record("runs", described | _kebab(attributes), {"plan": plan, "configuration-version": source})
        self.runs.append(run)
        self.record.related["latest-run"] = run
        return run

    def plan(self, json, source=None, *, run=None, status="planned", **attributes):
        """With no `json`, the plan ends in an error."""
        run = run or self.queue(source, **attributes)
        self.move(run, "planning")
        self.move(run, "errored" if json is None else "planned")
        run.related["plan"].attributes["status"] = "errored" if json is None else "finished"
        run.download = json
        if json is not None:
            run.attributes["status"] = status
        return run

    def move(self, run, *statuses):
        for status in statuses:
            run.attributes["status"] = status
            run.attributes["status-timestamps"][f"{status}-at"] = self.wait(minutes=1)
        if not run.attributes.get("plan-only"):
            self.record.related["current-run"] = run
        return run

    def apply(self, run):
        self.move(run, "applying")
        self.store(self.states[-1].download if self.states else None)
        return self.move(run, "applied")

    def assess(self, json):
        described = {"created-at": self.wait(minutes=1), "succeeded": json is not None}
        self.record.related["current-assessment-result"] = Record(
            "assessment-results", described, download=json
        )

    def store(self, state):
        described = {"created-at": self.wait(minutes=1), "serial": len(self.states) + 1}
        self.states.append(Record("state-versions", described, download=state))
        self.record.related["current-state-version"] = self.states[-1]
