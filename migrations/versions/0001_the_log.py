"""The append-only log, and the summaries that can be rebuilt from it."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

POSITION = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# REPLACE deletes without firing delete triggers, so an insert over an existing row is refused too.
REFUSALS = {
    "UPDATE": "1",
    "DELETE": "NOT EXISTS (SELECT 1 FROM tombstones WHERE session = OLD.session)",
    "INSERT": "EXISTS (SELECT 1 FROM events WHERE position = NEW.position) "
    "OR EXISTS (SELECT 1 FROM events WHERE id = NEW.id)",
}


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("position", POSITION, primary_key=True, autoincrement=False),
        sa.Column("session", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("took_us", sa.Integer),
    )
    op.create_index("events_by_session", "events", ["session", "position"])
    op.create_index("events_by_id", "events", ["id"], unique=True, sqlite_where=sa.text("id IS NOT NULL"))
    op.create_index("prompts_by_time", "events", ["time"], sqlite_where=sa.text("kind = 'prompted'"))
    op.create_table(
        "tombstones",
        sa.Column("session", sa.Text, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
    )
    for action, condition in REFUSALS.items():
        op.execute(
            f"CREATE TRIGGER events_refuse_{action.lower()} BEFORE {action} ON events WHEN {condition} "
            "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        )
    op.create_table(
        "summaries",
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("position", POSITION, nullable=False),
    )
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("client", sa.Text, nullable=False),
        sa.Column("project", sa.Text, nullable=False),
        sa.Column("events", sa.Integer, nullable=False),
        sa.Column("imported", sa.Integer, nullable=False),
        sa.Column("first", sa.Double, nullable=False),
        sa.Column("last", sa.Double, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("topic", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("detail", sa.Text, primary_key=True),
        sa.Column("session", sa.Text, primary_key=True),
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("times", sa.Integer, nullable=False),
        sa.Column("amount", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table("calls", sa.Column("id", sa.Text, primary_key=True), sqlite_with_rowid=False)
