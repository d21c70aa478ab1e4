"""Build the samples, edit them as a team would, and plan them for real at each step."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.engine.git.samples import commit_samples
from tfwatch.engine.samples import apply_sample
from tfwatch.watch.local import LocalService
from tfwatch.watch.requests import Applied, Submission
from tfwatch.watch.runs.plan_files import read_supplied
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher

HERE = Path(__file__).parent
CONFIG = """\
workspaces:
  - {name: api, path: stacks/api, labels: {team: product}}
  - {name: billing, path: stacks/billing, labels: {team: product}}
  - {name: db, path: stacks/db, labels: {team: platform}}
  - {name: network, path: stacks/network, labels: {team: platform}}
  - {name: web, path: stacks/web, labels: {team: product}}
  - {name: workers, path: stacks/workers, labels: {team: product}}
"""
EDITS = {
    "stacks/workers": "Read the image from a file",
    "stacks/db": "Longer passwords",
    "modules/service": "Stamp builds",
}
APPLIED = ("api", "workers")


class _Unattended:
    def began(self, total: int, warnings: Sequence[str], problems: Sequence[str]) -> None:
        """The story does its own telling."""

    def idle(self, workspace: str) -> None:
        """Every sample is planned here."""

    def finished(self, run: RunView, detail: str) -> None:
        if run.error:
            raise UserError(f"The sample {run.workspace} could not be planned: {run.error}\n{detail}")


def play(home: Home, engine: str | None, tell: Callable[[str], None]) -> Watcher:
    """Starts from nothing: whatever an earlier demo left in `home` is deleted."""
    shutil.rmtree(home.root, ignore_errors=True)
    _commit(home, HERE / "samples", home.folder(), "Add the stacks")
    file = home.root / "tfwatch.yaml"
    file.write_text(yaml.safe_dump({"defaults": {"schedule": "1m", "engine": engine}}) + CONFIG)
    watcher = Watcher.open(load_config(file), home)
    service = LocalService(watcher)
    samples = {workspace.name: workspace for workspace in watcher.settings.workspaces}

    tell(f"Building six sample workspaces in {home.root}")
    for sample in samples.values():
        apply_sample(sample, home)
    service.scan([], False, _Unattended())

    tell("Committing three edits, and planning three times.")
    for folder, subject in EDITS.items():
        latest = _commit(home, HERE / "edits" / folder, home.root / folder, subject)
    for _ in range(3):
        service.scan([], False, _Unattended())

    tell(f"Applying {' and '.join(APPLIED)}, and planning again.")
    for name in APPLIED:
        apply_sample(samples[name], home)
    service.scan(APPLIED, True, _Unattended(), Applied(latest))

    tell("Adding recorded plans of firewall, since drift needs a provider.")
    for name in ("clean.json", "drifted.json", "drifted.json"):
        capture, json = read_supplied(HERE / "recorded" / name, HERE / "recorded", watcher.config, home, None)
        capture = replace(capture, commit=None, checkout=None)  # tfwatch may be installed in a repository.
        service.ingest(
            Submission(
                workspace="firewall",
                capture=capture,
                json=json,
                at=watcher.now(),
                labels={"team": "platform"},
            )
        )
    return watcher


def _commit(home: Home, source: Path, destination: Path, subject: str) -> str | None:
    """Copies contents only: an installed package may be read-only, and its copy must not be."""
    for file in filter(Path.is_file, source.rglob("*")):
        target = destination / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return commit_samples(home, subject, "stacks/*.tf", "modules/*.tf")
