"""Create the append-only log, and the summary tables that can be rebuilt from it.

It serves both a machine's own log in SQLite and a team's store in PostgreSQL. `store/schema.py` says what each table
is for.
"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# In SQLite only a primary key of the type INTEGER is the row's own id, which needs no index beside the table.
POSITION = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# For each kind of statement, the condition under which SQLite's trigger refuses it. "1" is always.
# REPLACE deletes without firing delete triggers, so an insert over an existing row is refused too.
REFUSALS = {
    "UPDATE": "1",
    "DELETE": "NOT EXISTS (SELECT 1 FROM tombstones WHERE session = OLD.session)",
    "INSERT": "EXISTS (SELECT 1 FROM events WHERE position = NEW.position) "
    "OR EXISTS (SELECT 1 FROM events WHERE id = NEW.id)",
}


def upgrade() -> None:
    # In a team's store a session's name holds its machine's, and positions repeat between machines.
    is_local = op.get_bind().dialect.name == "sqlite"
    op.create_table(
        "events",
        sa.Column("position", POSITION, autoincrement=False, nullable=False),
        sa.Column("session", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("took_us", POSITION),
        sa.PrimaryKeyConstraint(*(["position"] if is_local else ["session", "position"])),
    )
    # A report searches the prompts of its period. All else that it needs is in the summary tables.
    is_prompt = sa.text("kind = 'prompted'")
    op.create_index("prompts_by_time", "events", ["time"], sqlite_where=is_prompt, postgresql_where=is_prompt)
    op.create_table(
        "tombstones",
        sa.Column("session", sa.Text, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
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
        sa.Column("topic", sa.Text, primary_key=is_local),
        sa.Column("name", sa.Text, primary_key=is_local),
        sa.Column("detail", sa.Text, primary_key=is_local),
        sa.Column("session", sa.Text, primary_key=is_local),
        sa.Column("day", sa.Text, primary_key=is_local),
        sa.Column("times", sa.Integer, nullable=False),
        sa.Column("amount", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table("calls", sa.Column("id", sa.Text, primary_key=True), sqlite_with_rowid=False)
    (finish_local_log if is_local else finish_team_store)()


def finish_local_log() -> None:
    """Add SQLite's indexes, and the triggers that keep the log append-only."""
    op.create_index("events_by_session", "events", ["session", "position"])
    op.create_index("events_by_id", "events", ["id"], unique=True, sqlite_where=sa.text("id IS NOT NULL"))
    for action, condition in REFUSALS.items():
        op.execute(
            f"CREATE TRIGGER events_refuse_{action.lower()} BEFORE {action} ON events WHEN {condition} "
            "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        )


def finish_team_store() -> None:
    """Add PostgreSQL's indexes, and the triggers that keep the log append-only."""
    # The tallies have these in place of a primary key, since a name may be longer than PostgreSQL can index.
    op.create_index("tallies_by_topic", "tallies", ["topic", "day"])
    op.create_index("tallies_by_session", "tallies", ["session"])
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "IF TG_OP = 'DELETE' AND EXISTS (SELECT 1 FROM tombstones WHERE session = OLD.session) THEN RETURN OLD; "
        "END IF; RAISE EXCEPTION 'the log is append-only'; END $$"
    )
    for name, when in (("rows", "UPDATE OR DELETE ON events FOR EACH ROW"), ("truncate", "TRUNCATE ON events")):
        op.execute(f"CREATE TRIGGER events_refuse_{name} BEFORE {when} EXECUTE FUNCTION refuse_change()")
