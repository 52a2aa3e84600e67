"""The tables as queries see them. Only the migrations create or change them."""

from sqlalchemy import BigInteger, Column, Double, Integer, MetaData, Table, Text

metadata = MetaData()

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
tombstones = Table(
    "tombstones", metadata, Column("session", Text, primary_key=True), Column("time", Double), Column("cause", Text)
)
# In a team's store: the last row that came from each machine.
machines = Table(
    "machines", metadata, Column("name", Text, primary_key=True), Column("position", BigInteger), Column("time", Double)
)

# The rest can be rebuilt, but for the rows of archived sessions.
summaries = Table("summaries", metadata, Column("version", Integer, primary_key=True), Column("position", Integer))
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
tallies = Table(
    "tallies",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("topic", "name", "detail", "session", "day")),
    Column("times", Integer),
    Column("amount", Double),
)
calls = Table("calls", metadata, Column("id", Text, primary_key=True))
