"""Run `tfwatch` inside the test's own process, which saves a second of imports each time."""

import io
import logging
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir, closing
from unittest.mock import patch

from tfwatch.cli.main import main
from tfwatch.storage.database import Database


def run_in_process(command, *, cwd, env, input):
    """Like `subprocess.run` with captured text. An exception that `main` lets out fails the test."""
    stdin, stdout, stderr = (
        io.TextIOWrapper(io.BytesIO(content), "utf-8") for content in (input.encode(), b"", b"")
    )
    with (
        chdir(cwd),
        patch.dict(os.environ, env, clear=True),
        patch.multiple(sys, argv=command, stdin=stdin, stdout=stdout, stderr=stderr),
        patch.object(logging.root, "handlers", []),  # With pytest's there, no warning would reach stderr.
        ExitStack() as at_exit,
    ):
        _undo_what_exit_would(at_exit)
        try:
            main()
            code = 0
        except SystemExit as exited:
            code = exited.code or 0
    return subprocess.CompletedProcess(command, code, _written(stdout), _written(stderr))


def _undo_what_exit_would(at_exit):
    for number in (signal.SIGTERM, signal.SIGHUP):
        at_exit.callback(signal.signal, number, signal.getsignal(number))

    def open_until_exit(*args, open_database=Database.open, **options):
        return at_exit.enter_context(closing(open_database(*args, **options)))

    at_exit.enter_context(patch.object(Database, "open", open_until_exit))


def _written(stream):
    stream.seek(0)
    return stream.read()
