"""Count what is asked of a database, which unlike time is the same on every machine."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import event


@dataclass
class Traffic:
    transactions: int = 0
    statements: list = field(default_factory=list)
    parameters: list = field(default_factory=list)


@contextmanager
def traffic(database):
    """One statement that is given many rows counts once."""
    seen = Traffic()

    def begin(_connection):
        seen.transactions += 1

    def execute(_connection, _cursor, statement, parameters, *_):
        seen.statements.append(statement)
        seen.parameters.append(parameters)

    listeners = {"begin": begin, "before_cursor_execute": execute}
    for name, listener in listeners.items():
        event.listen(database.engine, name, listener)
    try:
        yield seen
    finally:
        for name, listener in listeners.items():
            event.remove(database.engine, name, listener)
