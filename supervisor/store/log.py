"""Reading the log, and appending to it."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Self, cast

from pydantic_core import to_json
from sqlalchemy import Column, Connection, Select, bindparam, func, insert, select

from supervisor.events import Record
from supervisor.store.database import connect, open_for_writing
from supervisor.store.rows import Row, decode
from supervisor.store.schema import events

NO_LIMIT = 2**31 - 1
_ROWS_PER_READ = 1000
_FEW_ROWS = 8  # Nearly every hook has fewer.
_ANOTHER_ROW = f", ({', '.join('?' for _ in events.columns)})"

_SELECT_RECORDS = (
    select(events.c.position, events.c.time, events.c.origin, events.c.kind, events.c.version, events.c.body)
    .where(events.c.session == bindparam("session"), events.c.position > bindparam("after"))
    .order_by(events.c.position)
    .limit(bindparam("limit"))
)
_SELECT_NEXT_ROWS = (
    select(events).where(events.c.position > bindparam("after")).order_by(events.c.position).limit(bindparam("limit"))
)


@cache
def _select_among(column: Column[str]) -> Select[str]:
    """The values are bound as one JSON array, so that one statement serves however many there are."""
    wanted = func.json_each(bindparam("values")).table_valued("value")
    return select(column).where(column.in_(select(wanted.c.value)))


class AlreadyLogged(Exception):
    """An append was refused, since the log already has a row with that id or at that position."""


class LogReader:
    """Reads a log: this machine's, or a team's store. Any number of readers may be open beside the writer."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(connect(path, "ro"))

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def damage(self) -> str:
        """Check the whole file, and return the first damage that SQLite finds, or an empty string."""
        result = str(self.connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())
        if result == "ok":
            return ""
        return result

    def records(self, session: str, after: int = 0, limit: int = NO_LIMIT) -> list[Record]:
        """Return a session's events in order: the first `limit` of those beyond the position `after`."""
        rows = self.connection.execute(_SELECT_RECORDS, {"session": session, "after": after, "limit": limit}).all()
        return [
            Record(position, time, origin, decode(kind, version, body))
            for position, time, origin, kind, version, body in rows
        ]

    def batches(self, session: str, after: int) -> Iterator[list[Record]]:
        """Yield all of a session's events beyond the position `after`, a read at a time.

        No read is held open for long, or `forget` could not empty the write-ahead log.
        """
        while records := self.records(session, after=after, limit=_ROWS_PER_READ):
            yield records
            after = records[-1].position

    def rows(self, session: str) -> list[Row]:
        """Return all of a session's rows in order, as they are stored."""
        query = select(events).where(events.c.session == session).order_by(events.c.position)
        return [Row(*row) for row in self.connection.execute(query).all()]

    def rows_after(self, position: int, limit: int) -> list[Row]:
        """Return the next `limit` rows beyond a position, whichever sessions they belong to."""
        rows = self.connection.execute(_SELECT_NEXT_ROWS, {"after": position, "limit": limit}).all()
        return [Row(*row) for row in rows]

    def last_position(self) -> int:
        """Return the highest position in the log, or 0 if it is empty."""
        return self.connection.scalar(select(func.max(events.c.position))) or 0

    def logged_among(self, ids: Sequence[str]) -> set[str]:
        """Return those of the ids that a row already has."""
        return self.among(events.c.id, ids)

    def among(self, column: Column[str], values: Sequence[str]) -> set[str]:
        """Return those of the values that occur in a column."""
        return set(self.connection.scalars(_select_among(column), {"values": to_json(values).decode()}))


class Log(LogReader):
    """The log's one writer.

    Callers number new rows themselves, going on from `position`, since a decision refers to its event's position
    before that event is stored.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.position = self.last_position()
        # Compiled once and run on the driver's connection, which halves what an append adds to a tool call.
        self._insert = str(insert(events).compile(connection))
        self._driver = cast(sqlite3.Connection, connection.connection.driver_connection)

    @classmethod
    def open(cls, path: Path | None) -> Self:
        """Open a log, creating or migrating it as needed. Without a path it is a new one in memory."""
        return cls(open_for_writing(path))

    def append(self, rows: Sequence[Row], let_go: Callable[[], None] | None = None) -> None:
        """Store all of the rows, or none and raise AlreadyLogged. Once it returns, they survive a kill.

        A log in which they do so sooner, as `DaemonLog`, calls `let_go` then. AlreadyLogged may still follow.
        """
        try:
            if 0 < len(rows) <= _FEW_ROWS:  # One statement is a transaction by itself, and the quickest.
                statement = self._insert + _ANOTHER_ROW * (len(rows) - 1)
                self._driver.execute(statement, tuple(chain.from_iterable(rows)))
            else:
                with self._driver:
                    self._driver.execute("BEGIN IMMEDIATE")
                    self._driver.executemany(self._insert, rows)
        except sqlite3.IntegrityError:
            raise AlreadyLogged from None
        if rows:
            self.position = max(self.position, rows[-1].position)

    def checkpoint(self) -> None:
        """Move what the write-ahead log holds into the main file, without waiting for any reader."""
        self._driver.execute("PRAGMA wal_checkpoint(PASSIVE)").close()
