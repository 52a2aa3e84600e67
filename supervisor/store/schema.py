"""The tables as queries see them. Only the migrations create or change them."""

from sqlalchemy import BigInteger, Column, Double, Integer, MetaData, Table, Text

metadata = MetaData()

# The log itself. `rows.Row` explains the columns.
events = Table(
    "events",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("session", Text),
    Column("time", Double),
    Column("origin", Text),
    Column("kind", Text),
    Column("version", Integer),
    Column("body", Text),
    Column("id", Text),
    Column("took_us", Integer),
)

# The sessions that are kept out of the log, and why. Only their events may be deleted.
tombstones = Table(
    "tombstones",
    metadata,
    Column("session", Text, primary_key=True),
    Column("time", Double),
    Column("cause", Text),
)

# In a team's store: the position and the time of the last row that came from each machine.
machines = Table(
    "machines",
    metadata,
    Column("name", Text, primary_key=True),
    Column("position", BigInteger),
    Column("time", Double),
)

# The rest are the summary tables. They can be rebuilt from the events, but for the rows of archived sessions.

# Its one row says up to which position the events are counted, and by which version of the rules for counting.
summaries = Table(
    "summaries",
    metadata,
    Column("version", Integer, primary_key=True),
    Column("position", Integer),
)

# `queries.SessionSummary` explains the columns.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("client", Text),
    Column("project", Text),
    Column("events", Integer),
    Column("imported", Integer),
    Column("first", Double),
    Column("last", Double),
)

# How often each thing happened, by session and day. `queries.Count` explains the columns.
tallies = Table(
    "tallies",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("detail", Text, primary_key=True),
    Column("session", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("times", Integer),
    Column("amount", Double),
)

# The ids of the tool calls that a hook reported, so that an import does not log them again.
calls = Table("calls", metadata, Column("id", Text, primary_key=True))
