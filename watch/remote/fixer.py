"""`fix` over `--server`: the daemon makes the patch, and this machine prints or pushes it."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from tfwatch.watch.errors import TaskFailedError
from tfwatch.watch.fix.fixer import FixRequest
from tfwatch.watch.fix.pull_request.destination import Destination
from tfwatch.watch.fix.result import CheckedPatch
from tfwatch.watch.fix.served import DESTINATION_TASK, PATCH_TASK, ServedPatch
from tfwatch.watch.remote.connection import Connection
from tfwatch.watch.remote.tasks import run_task


@dataclass(frozen=True)
class RemoteFixer:
    daemon: Connection
    request: FixRequest

    def destination(self) -> Destination:
        return msgspec.json.decode(run_task(self.daemon, DESTINATION_TASK, self.request), type=Destination)

    def patch(self, tell: Callable[[str], None]) -> CheckedPatch:
        tell("Asking the daemon for a patch. Its trial takes at least two plans.")
        served = msgspec.json.decode(run_task(self.daemon, PATCH_TASK, self.request), type=ServedPatch)
        for line in served.told:
            tell(line)
        if served.report is None:
            raise TaskFailedError(served.error, served.detail)
        return CheckedPatch(served.diff, None, served.report)
