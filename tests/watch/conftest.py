import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tfwatch.diagnosis.diagnose import diagnose


@pytest.fixture
def while_diagnosing(recorder, monkeypatch):
    """Run a block in the middle of another run's diagnosis."""

    @contextmanager
    def paused(*changes, **attempt):
        begun, resume = threading.Event(), threading.Event()

        def slowly(*args, **options):
            if not begun.is_set():
                begun.set()
                resume.wait()
            return diagnose(*args, **options)

        monkeypatch.setattr("tfwatch.watch.runs.record.diagnose", slowly)
        with ThreadPoolExecutor() as pool:
            slow = pool.submit(recorder.plan, *changes, **attempt)
            try:
                assert begun.wait(60)
                yield
            finally:
                resume.set()
            slow.result()

    return paused
