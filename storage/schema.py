"""Which version of the schema a database has, and the way to the current one."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from tfwatch.config.errors import UserError

if TYPE_CHECKING:
    from alembic.config import Config

# Oldest first. Listed here so that an ordinary start need not import Alembic.
REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006")
MIGRATION_LOCK = int.from_bytes(b"tfwatch")


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in REVISIONS:
        raise UserError(
            f"The database has schema {revision}, from a newer release; this one has {REVISIONS[-1]}. "
            "It has not been touched. Upgrade tfwatch, or restore a backup."
        )
    return revision == REVISIONS[-1]


def upgrade(connection: Connection) -> None:
    """Run inside a writing transaction, so that a migration happens whole, and once."""
    from alembic import command

    if connection.dialect.name == "postgresql":
        connection.execute(text("SET LOCAL lock_timeout = 0"))  # Another process's migration may be long.
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": MIGRATION_LOCK})
    if not is_current(connection):
        command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    return config
