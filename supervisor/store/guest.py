"""Reading the log from a process that runs for days beside its writer, and leaves no mark on it.

A connection that stays open would keep the write-ahead log on disk after the daemon has stopped. A copy of the main
file would then lack events, and a backup put in its place would meet a write-ahead log that is not its own.
"""

import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import Self

from sqlalchemy import NullPool, create_engine, select

from supervisor.store.log import LogReader
from supervisor.store.quick_reads import read_only_address
from supervisor.store.rows import Row
from supervisor.store.schema import events


class GuestReader(LogReader):
    """A reader that can let go of the file between questions. It makes no file, so the folder may be read-only."""

    @classmethod
    def open(cls, path: Path) -> Self:
        def connect() -> sqlite3.Connection:
            return sqlite3.connect(read_only_address(path), uri=True)

        engine = create_engine("sqlite://", creator=connect, isolation_level="AUTOCOMMIT", poolclass=NullPool)
        return cls(engine.connect())

    def let_go(self) -> None:
        """Close the file. The next question opens it again."""
        self.connection.invalidate()
        self.connection.rollback()

    def rows_of_kinds(self, kinds: Collection[str], *, after: int, up_to: int) -> list[Row]:
        """Return the rows of these kinds between two positions, whichever sessions they belong to."""
        query = select(events).where(events.c.position.between(after + 1, up_to), events.c.kind.in_(kinds))
        return [Row(*row) for row in self.connection.execute(query.order_by(events.c.position)).all()]

    def latest_times(self, session: str, kind: str, *, after: int, up_to: int, limit: int) -> list[float]:
        """Return when events of one kind happened, among a session's last `limit` rows between two positions."""
        is_wanted = (events.c.session == session, events.c.position.between(after + 1, up_to))
        latest = select(events.c.kind, events.c.time).where(*is_wanted).order_by(events.c.position.desc())
        rows = latest.limit(limit).subquery()
        return list(self.connection.scalars(select(rows.c.time).where(rows.c.kind == kind)))
