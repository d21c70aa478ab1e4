"""A consistent copy of a SQLite history, taken while it is in use."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tfwatch.storage.database import Database, StorageError


def back_up(database: Database, target: Path) -> None:
    if database.file is None:
        raise StorageError("`db backup` copies SQLite files. For PostgreSQL, use pg_dump.")
    if target.exists():
        raise StorageError(f"{target} already exists. Name a new file.")
    try:
        # Under another name until it is whole, so that half a backup never passes for one.
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch, "backup.db")
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(database.file)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", error)
        raise StorageError(f"Cannot write {target}: {reason}. Choose a folder with room for it.") from None
