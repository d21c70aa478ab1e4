"""The sessions of people who have signed in, and what they did on the pages."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "session",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
    )
    op.create_table(
        "activity",
        sa.Column("id", ID, primary_key=True),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id")),
        sa.Column("group_id", sa.String()),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("warnings", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_activity_workspace_id", "activity", ["workspace_id"])
    op.create_index("ix_activity_group_id", "activity", ["group_id"])
