"""Workspaces, runs, findings, spans, silences and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "fact",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("value", sa.String(), nullable=False),
    )
    op.create_table(
        "workspace",
        sa.Column("id", ID, primary_key=True),
        sa.Column("name", sa.String(), nullable=False, unique=True),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("declared_in", sa.String()),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("timeout_seconds", sa.Integer()),
        sa.Column("next_run_at", MOMENT),
        sa.Column("last_seq", sa.Integer(), nullable=False),
        sa.Column("last_run_at", MOMENT),
        sa.Column("last_result", sa.String()),
        sa.Column("last_digest", sa.String()),
        sa.Column("last_success_at", MOMENT),
        sa.Column("warnings", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text()),
        sa.Column("failure_streak", sa.Integer(), nullable=False),
        sa.Column("failing_since", MOMENT),
        sa.Column("totals", sa.Text(), nullable=False),
        sa.Column("had_state", sa.Boolean(), nullable=False),
        sa.Column("memory", sa.Text()),
    )
    op.create_table(
        "context",
        sa.Column("id", ID, primary_key=True),
        sa.Column("digest", sa.String(), nullable=False, unique=True),
        sa.Column("commit", sa.String()),
        sa.Column("subject", sa.String()),
        sa.Column("source_digest", sa.String()),
        sa.Column("engine_version", sa.String()),
        sa.Column("providers", sa.Text(), nullable=False),
    )
    op.create_table(
        "run",
        sa.Column("id", ID, primary_key=True),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id"), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("duration_ms", sa.Integer()),
        sa.Column("result", sa.String(), nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("after_apply", sa.Boolean(), nullable=False),
        sa.Column("context_id", ID, sa.ForeignKey("context.id"), index=True),
        sa.Column("counts", sa.Text()),
        sa.Column("failure", sa.Text()),
        sa.Column("warnings", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("run_in_order", "run", ["workspace_id", "seq"], unique=True)
    inconclusive = sa.text("(result = 'failed' OR partial)")
    op.create_index(
        "run_inconclusive",
        "run",
        ["workspace_id", "seq", "result"],
        sqlite_where=inconclusive,
        postgresql_where=inconclusive,
    )
    op.create_table(
        "finding",
        sa.Column("id", ID, primary_key=True),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id"), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("deposed", sa.String()),
        sa.Column("runs", sa.Integer(), nullable=False),
        sa.Column("first_seq", sa.Integer(), nullable=False),
        sa.Column("first_seen", MOMENT, nullable=False),
        sa.Column("last_seen", MOMENT, nullable=False),
        sa.Column("resolved_at", MOMENT),
        sa.Column("diagnosis", sa.Text(), nullable=False),
        sa.Column("memory", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("finding_by_state", "finding", ["resolved_at", "workspace_id"])
    op.create_index("finding_by_address", "finding", ["address"], postgresql_using="hash")
    op.create_table(
        "span",
        sa.Column("id", ID, primary_key=True),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id"), nullable=False),
        sa.Column("finding_id", ID, sa.ForeignKey("finding.id"), nullable=False, index=True),
        sa.Column("first_seq", sa.Integer(), nullable=False),
        sa.Column("last_seq", sa.Integer()),
        sa.Column("applied_seq", sa.Integer()),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("attributes", sa.Text(), nullable=False),
    )
    op.create_index("span_by_end", "span", ["workspace_id", "last_seq"])
    op.create_table(
        "silence",
        sa.Column("id", ID, primary_key=True),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id"), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("action", sa.String()),
        sa.Column("attributes", sa.Text(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "receiver",
        sa.Column("id", ID, primary_key=True),
        sa.Column("name", sa.String(), nullable=False, unique=True),
        sa.Column("holder", sa.String()),
        sa.Column("held_until", MOMENT),
        sa.Column("quiet_until", MOMENT),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.String()),
        sa.Column("pushed", sa.Text()),
    )
    op.create_table(
        "announced",
        sa.Column("id", ID, primary_key=True),
        sa.Column("workspace_id", ID, sa.ForeignKey("workspace.id"), nullable=False),
        sa.Column("receiver", sa.String(), nullable=False),
        sa.Column("told", sa.Text(), nullable=False),
    )
    op.create_index("announced_once", "announced", ["workspace_id", "receiver"], unique=True)
    op.create_table(
        "outbox",
        sa.Column("id", ID, primary_key=True),
        sa.Column("receiver", sa.String(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("refusals", sa.Integer(), nullable=False),
        sa.Column("set_aside", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("outbox_in_order", "outbox", ["receiver", "id"])
