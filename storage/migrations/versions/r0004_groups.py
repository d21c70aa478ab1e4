"""Groups, silences for many workspaces, summaries and digests, moved workspaces, and admins' tasks."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")

COLUMNS: dict[str, dict[str, sa.types.TypeEngine[Any]]] = {
    "finding": {"group_id": sa.String()},
    "silence": {"workspaces": sa.String(), "group_id": sa.String(), "cause": sa.String(), "drift": sa.Text()},
    "receiver": {"recent": sa.Text(), "digest_at": MOMENT},
    "outbox": {"workspace": sa.String(), "held_until": MOMENT},
    "workspace": {
        "lineage": sa.String(),
        "resources": sa.Integer(),
        "ids_digest": sa.String(),
        "code_digest": sa.String(),
        "missing_since": MOMENT,
        "former_name": sa.String(),
    },
}


def upgrade() -> None:
    _allow_silences_without_a_workspace()
    for table, columns in COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    op.create_index("ix_finding_group_id", "finding", ["group_id"])
    op.create_index("ix_workspace_lineage", "workspace", ["lineage"])
    op.create_table(
        "task",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.Column("heartbeat_at", MOMENT),
        sa.Column("result", sa.Text()),
    )


def _allow_silences_without_a_workspace() -> None:
    """SQLite makes the table anew for this, which would forget the ids of silences that have been removed."""
    sqlite = op.get_bind().dialect.name == "sqlite"
    if sqlite:
        op.execute("UPDATE sqlite_sequence SET name = 'silence before' WHERE name = 'silence'")
    with op.batch_alter_table("silence", table_kwargs={"sqlite_autoincrement": True}) as silence:
        silence.alter_column("workspace_id", existing_type=ID, nullable=True)
    if sqlite:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'silence'")
        op.execute("UPDATE sqlite_sequence SET name = 'silence' WHERE name = 'silence before'")
