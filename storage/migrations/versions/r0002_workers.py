"""What machines need to share the work: Procrastinate's queue, and turns. SQLite has neither."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# A copy of Procrastinate's own file, so that this revision means the same whichever version is installed.
QUEUE_SCHEMA = Path(__file__).with_name("procrastinate-3.10.sql")


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name != "postgresql":
        return
    script = QUEUE_SCHEMA.read_text(encoding="utf-8")
    connection.exec_driver_sql(script, execution_options={"no_parameters": True})
    op.create_table(
        "turn",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=False),
    )
