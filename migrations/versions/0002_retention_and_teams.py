"""Record why a session has a tombstone, and how much of each machine's log has reached a team's store."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("tombstones", sa.Column("cause", sa.Text, nullable=False, server_default="forgotten"))
    op.create_table(
        "machines",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )
