"""A server that runs as another user, for the length of a block."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def running(kind, name):
    folder = Path(tempfile.mkdtemp(prefix=f"tfwatch-{name}-"))  # pytest's folders are closed to other users.
    try:
        server = kind(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop()
    finally:
        shutil.rmtree(folder)
