"""How work learns that it should be given up."""

from typing import Protocol


class Stop(Protocol):
    """The side of a `threading.Event` that can only listen."""

    def is_set(self) -> bool: ...

    def wait(self, timeout: float, /) -> bool:
        """Sleep for up to `timeout` seconds. True as soon as it is time to stop."""
