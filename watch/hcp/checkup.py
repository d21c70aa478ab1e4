"""What `doctor` finds out about the `hcp` key. Only a download shows whether the token may read plans."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

from tfwatch.config.errors import UserError
from tfwatch.config.lists import in_a_line
from tfwatch.config.settings import Settings
from tfwatch.engine.failures import RunFailed
from tfwatch.watch.discovery.resolve import Estate
from tfwatch.watch.hcp.estate import with_polled
from tfwatch.watch.hcp.latest import NoPlanError, latest_run, plan_of
from tfwatch.watch.hcp.service import connected
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.phrases import count

# Of each entry. It keeps `doctor` within the limit on lists of runs.
MAX_TRIED = 5


class HcpRemark(NamedTuple):
    detail: str
    remedy: str | None = None  # None if all is well.
    mild: bool = False


def remarks(settings: Settings, planned: Estate) -> Iterator[HcpRemark]:
    stop = threading.Event()
    estate = with_polled(Estate(planned.workspaces), settings, stop)
    yield from (
        HcpRemark(problem.removeprefix("hcp: "), "Mend that entry under `hcp`.")
        for problem in estate.problems
    )
    for warning in estate.warnings:
        yield HcpRemark(warning.removeprefix("hcp: "), "Check that entry under `hcp`.", mild=True)
    for entry in settings.hcp:
        own = [
            each for each in estate.workspaces if isinstance(each, PolledWorkspace) and each.entry is entry
        ]
        readable = []
        for workspace in own[:MAX_TRIED]:
            try:
                with connected(workspace, settings, stop) as service:
                    plan_of(service, latest_run(service))
                readable.append(workspace.name)
            except NoPlanError:
                continue
            except RunFailed as failed:
                yield HcpRemark(f"{workspace.name}: {failed.failure.message}", failed.failure.advice)
            except UserError as error:
                yield HcpRemark(f"{workspace.name}: its plan could not be tried", str(error), mild=True)
        if own:
            tried = f"read a plan of {in_a_line(readable, MAX_TRIED)}" if readable else "no plan was read"
            yield HcpRemark(
                f"{entry.organization} on {entry.hostname}: {count(len(own), 'workspace')} to poll; {tried}"
            )
