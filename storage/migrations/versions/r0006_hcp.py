"""How far a workspace on HCP Terraform has been read, and a link to each of its runs."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

MOMENT = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    op.add_column("workspace", sa.Column("cursor", sa.Text()))
    op.add_column("workspace", sa.Column("polled_at", MOMENT))
    op.add_column("run", sa.Column("url", sa.String()))
