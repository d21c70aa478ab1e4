"""An engine in one folder and one environment, with a deadline that all its commands share."""

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tfwatch.config.home import Home
from tfwatch.config.stop import Stop
from tfwatch.engine import process
from tfwatch.engine.classify import VERBOSE, classify, scrub
from tfwatch.engine.commands import VERSION, Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.output import Diagnostic, read_output

KILLED_BY_SHELL = (137, 143)  # How a wrapper script reports SIGKILL and SIGTERM.


class Refused(RunFailed):
    """The engine ran to its end and reported an error."""

    def __init__(self, failure: Failure, errors: Sequence[Diagnostic], secrets: Collection[str]) -> None:
        self._text = "\n\n".join(map(str, errors))
        super().__init__(failure, scrub(self._text, secrets))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._text, re.IGNORECASE))


@dataclass(frozen=True)
class Runner:
    program: str
    home: Home
    cwd: Path
    env: Mapping[str, str] = field(repr=False)
    deadline: float  # By `time.monotonic`.
    stop: Stop
    secrets: Callable[[], Collection[str]]  # Only a failure needs them.
    prefix: Sequence[str] = ()  # What a wrapper takes ahead of the engine's own arguments.

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def with_env(self, **variables: str) -> Self:
        return replace(self, env={**self.env, **variables})

    def without_env(self, name: str) -> Self:
        return replace(self, env={key: value for key, value in self.env.items() if key != name})

    def release(self) -> Release:
        printed = self.run(VERSION, otherwise=FailureKind.ENGINE).stdout
        return Release.parse(printed.decode(errors="replace"))

    def run(
        self,
        args: Sequence[str],
        *,
        accept: Collection[int] = (0,),
        otherwise: FailureKind = FailureKind.OTHER,
        limit: int = process.OUTPUT_LIMIT,
    ) -> process.Exited:
        """Any exit code but an accepted one raises; `otherwise` is the kind of an unfamiliar error."""
        try:
            finished = process.run(
                [self.program, *self.prefix, *args],
                home=self.home,
                cwd=self.cwd,
                env={**self.env, "PWD": str(self.cwd)},
                timeout=self.seconds_left,
                stop=self.stop,
                limit=limit,
            )
        except RunFailed as failed:
            raise RunFailed(failed.failure, scrub(failed.detail, self.secrets())) from None
        if finished.code not in accept:
            raise self.failure(args[0], finished, otherwise)
        return finished

    def failure(self, command: str, finished: process.Exited, otherwise: FailureKind) -> RunFailed:
        what = f"{Path(self.program).name} {command}"
        if finished.code < 0 or finished.code in KILLED_BY_SHELL:
            advice = "Most often it ran out of memory. Allow more, or lower `concurrency`."
            return RunFailed(Failure(FailureKind.KILLED, f"{what} was killed", advice, transient=True))
        output, secrets = read_output(finished), self.secrets()
        errors = output.errors or [Diagnostic(f"{what} failed with exit code {finished.code}", output.text)]
        errors = [replace(error, file=error.file.removeprefix(f"{self.cwd}/")) for error in errors]
        failures = [classify(error, secrets, otherwise) for error in errors]
        failure = next((failure for failure in failures if failure.advice != VERBOSE), failures[0])
        return Refused(failure, errors, secrets)
