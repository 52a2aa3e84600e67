"""Going on with the log while a long rewrite, such as `forget`'s, has the right to write it.

The database may have only one writer. While that is another connection, new rows wait in a file, where they survive a
kill as they would in the log. They move into the log when the right comes back, or when it is next opened.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic_core import from_json, to_json
from sqlalchemy import Connection

from supervisor.events import Record
from supervisor.store.database import open_for_writing
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.rows import Row, decode

WAITING_FILE = "waiting-rows"  # Beside the database. Each line is the rows of one append, as JSON.
_NO_LIMIT = 2**31 - 1


class LendableLog(Log):
    """The daemon's log. `records` and `logged_among` count the rows that wait; other readers see them only later."""

    def __init__(self, connection: Connection, waiting_file: Path) -> None:
        super().__init__(connection)
        self.is_lent = False
        self._waiting_file = waiting_file
        self._waiting = [row for row in _rows_in(waiting_file) if row.position > self.position]
        self.find_position()

    @classmethod
    def at(cls, database: Path) -> Self:
        log = cls(open_for_writing(database), database.with_name(WAITING_FILE))
        with contextlib.suppress(sqlite3.OperationalError):  # On a full disk, the rows go on waiting.
            log._store_waiting_rows()
        return log

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """Leave the writing to another connection. Meanwhile, write through this one only by `append`."""
        self._store_waiting_rows()
        self.is_lent = True
        try:
            yield
        finally:
            self.is_lent = False
            self._store_waiting_rows()

    def find_position(self) -> None:
        """Take `position` from the rows themselves, as after an append that was broken off."""
        self.position = max([self.last_position(), *(row.position for row in self._waiting)])

    def append(self, rows: Sequence[Row]) -> None:
        if self.is_lent:
            self._let_wait(rows)
            return
        if self._waiting:
            self._store_waiting_rows()
        super().append(rows)

    def records(self, session: str, after: int = 0, limit: int = _NO_LIMIT) -> list[Record]:
        records = super().records(session, after, limit)
        waiting = [row for row in self._waiting if row.session == session and row.position > after]
        for row in waiting[: limit - len(records)]:
            records.append(Record(row.position, row.time, row.origin, decode(row.kind, row.version, row.body)))
        return records

    def logged_among(self, ids: Sequence[str]) -> set[str]:
        waiting_ids = {row.id for row in self._waiting if row.id}
        return super().logged_among(ids) | waiting_ids.intersection(ids)

    def checkpoint(self) -> None:
        if not self.is_lent:
            super().checkpoint()

    def _let_wait(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        if self.logged_among([row.id for row in rows if row.id]):
            raise AlreadyLogged
        try:
            with open(self._waiting_file, "ab", opener=_open_privately) as file:
                file.write(b"\n" + to_json(rows))  # The line before may have been cut short.
        except OSError as error:
            raise sqlite3.OperationalError(error.strerror) from error  # As a full disk shows at any other time.
        self._waiting += rows
        self.position = rows[-1].position

    def _store_waiting_rows(self) -> None:
        super().append(self._waiting)
        self._waiting = []
        self._waiting_file.unlink(missing_ok=True)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _rows_in(waiting_file: Path) -> list[Row]:
    rows: list[Row] = []
    with contextlib.suppress(FileNotFoundError):
        for line in waiting_file.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # An append that was cut short was never answered.
                rows += [Row(*columns) for columns in from_json(line)]
    return rows
