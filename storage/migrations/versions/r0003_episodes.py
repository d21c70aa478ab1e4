"""Links between a finding and its successor, a count of resets, and a column for the job last served."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("finding", sa.Column("supersedes", ID))
    op.add_column("finding", sa.Column("superseded_by", ID))
    op.add_column("workspace", sa.Column("resets", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("workspace", sa.Column("last_job", sa.String()))
    # Until now, a job left its stamp in place of a digest.
    op.execute(
        "UPDATE workspace SET last_job = last_digest, last_digest = NULL WHERE last_digest LIKE 'job %'"
    )
