"""Reading and appending to the log."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Self, cast

from pydantic_core import to_json
from sqlalchemy import Column, Connection, bindparam, func, insert, select

from supervisor.events import Record
from supervisor.store.database import connect, open_for_writing
from supervisor.store.rows import Row, decode
from supervisor.store.schema import events

OF_SESSION = (
    select(events.c.position, events.c.time, events.c.origin, events.c.kind, events.c.version, events.c.body)
    .where(events.c.session == bindparam("session"), events.c.position > bindparam("after"))
    .order_by(events.c.position)
    .limit(bindparam("most"))
)
NEXT_ROWS = (
    select(events).where(events.c.position > bindparam("after")).order_by(events.c.position).limit(bindparam("most"))
)


class AlreadyLogged(Exception):
    pass


class LogReader:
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
        found = str(self.connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())
        return "" if found == "ok" else found

    def records(self, session: str, after: int = 0, most: int = 2**31 - 1) -> list[Record]:
        rows = self.connection.execute(OF_SESSION, {"session": session, "after": after, "most": most}).all()
        return [Record(position, time, origin, decode(*event)) for position, time, origin, *event in rows]

    def rows(self, session: str) -> list[Row]:
        query = select(events).where(events.c.session == session).order_by(events.c.position)
        return [Row(*row) for row in self.connection.execute(query).all()]

    def rows_after(self, position: int, most: int) -> list[Row]:
        return [Row(*row) for row in self.connection.execute(NEXT_ROWS, {"after": position, "most": most}).all()]

    def last_position(self) -> int:
        return self.connection.scalar(select(func.max(events.c.position))) or 0

    def logged_among(self, ids: Sequence[str]) -> set[str]:
        return self.among(events.c.id, ids)

    def among(self, column: Column[str], values: Sequence[str]) -> set[str]:
        """One bound value for them all, so that the statement is compiled once."""
        each = func.json_each(to_json(values).decode()).table_valued("value")
        return set(self.connection.scalars(select(column).where(column.in_(select(each.c.value)))))


class Log(LogReader):
    """The one writer. It numbers the rows itself, since a verdict is made before its event is stored."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.position = self.last_position()
        # Compiled once and run on the driver's connection, which halves what an append adds to a tool call.
        self._insert = str(insert(events).compile(connection))
        self._driver = cast(sqlite3.Connection, connection.connection.driver_connection)

    @classmethod
    def open(cls, path: Path | None) -> Self:
        return cls(open_for_writing(path))

    def append(self, rows: Sequence[Row]) -> None:
        """All of them or none. When it returns, they survive a kill."""
        try:
            if len(rows) == 1:
                self._driver.execute(self._insert, rows[0])
            else:
                with self._driver:
                    self._driver.execute("BEGIN IMMEDIATE")
                    self._driver.executemany(self._insert, rows)
        except sqlite3.IntegrityError:
            raise AlreadyLogged from None
        self.position = rows[-1].position if rows else self.position

    def checkpoint(self) -> None:
        self._driver.execute("PRAGMA wal_checkpoint(PASSIVE)").close()
