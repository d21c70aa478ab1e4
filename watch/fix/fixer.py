"""What `fix` asks of tfwatch, whether that runs here or behind `--server`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import Field

from tfwatch.config.stop import Stop
from tfwatch.watch.fix.fix import fix
from tfwatch.watch.fix.pull_request.destination import Destination, find_destination
from tfwatch.watch.fix.result import CheckedPatch
from tfwatch.watch.requests import Asked, Text
from tfwatch.watch.watcher import Watcher


class FixRequest(Asked):
    resource: Text
    workspace: Text | None = None
    ignore: bool = Field(default=False, description="Offer ignore_changes even where there is a cure.")
    to_push: bool = Field(default=False, description="Refuse a patch for source that is not pushed.")


class Fixer(Protocol):
    def destination(self) -> Destination: ...

    def patch(self, tell: Callable[[str], None]) -> CheckedPatch: ...


@dataclass(frozen=True)
class LocalFixer:
    watcher: Watcher
    request: FixRequest
    source: Path | None = None
    stop: Stop | None = None

    def destination(self, patched: Sequence[str] = ()) -> Destination:
        return find_destination(
            self.watcher, self.request.resource, self.request.workspace, self.source, patched
        )

    def patch(self, tell: Callable[[str], None]) -> CheckedPatch:
        asked = self.request
        patch = fix(
            self.watcher,
            asked.resource,
            asked.workspace,
            self.source,
            tell,
            ignore=asked.ignore,
            stop=self.stop,
        )
        if asked.to_push:  # Only now is it known which other files count, such as a template.
            self.destination(patch.report.files)
        return patch
