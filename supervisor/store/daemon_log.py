"""The daemon's log, whose new rows may wait in a file before they go into the database.

There they survive a kill, and whoever next opens the log for writing stores them. Rows wait for these reasons:

- A hook gets silence for an answer. Its shim is let go once they are in the file, which is far quicker to write than
  the database. They are stored right after that, before the daemon does anything else.
- The database then fails to take them, as on a full disk. They are stored before any later ones.
- The log is lent: a long rewrite, such as `forget`'s, has the right to write the database, which may have only one
  writer. They are stored when the right comes back.
"""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

from sqlalchemy import Connection

from supervisor.events import Record
from supervisor.store.database import open_for_writing
from supervisor.store.log import NO_LIMIT, AlreadyLogged, Log
from supervisor.store.rows import Row, decode
from supervisor.store.waiting_file import WaitingFile

logger = logging.getLogger(__name__)


class DaemonLog(Log):
    """`records` and `logged_among` count the rows that wait. Other readers see them only once they are stored."""

    def __init__(self, connection: Connection, file: WaitingFile) -> None:
        super().__init__(connection)
        self.is_lent = False
        self._file = file
        self._waiting: list[Sequence[Row]] = list(file.appends())  # The rows of each append.
        if not self._waiting:
            file.clear()  # It may hold the start of a line.

    @classmethod
    def at(cls, database: Path) -> Self:
        log = cls(open_for_writing(database), WaitingFile(database))
        log.recover()
        return log

    def close(self) -> None:
        self._file.close()
        super().close()

    def recover(self) -> None:
        """Put the log in order after a kill, or after an append that was broken off."""
        if not self.is_lent:  # Else the borrower may have been promised positions.
            with contextlib.suppress(sqlite3.OperationalError):  # While the disk is full, the rows go on waiting.
                self.store_leftovers()
            self.position = self.last_position()
        self.position = max([self.position, *(row.position for row in self._waiting_rows())])

    def store_leftovers(self) -> None:
        """Finish the appends that have not reached the database, but for any that repeats an id."""
        if self.is_lent or not self._waiting:
            return
        last_stored = self.last_position()  # One may have been stored just before a kill.
        stored_ids = super().logged_among(_ids_of(self._waiting_rows()))
        self._waiting = [
            rows for rows in self._waiting if rows[0].position > last_stored and stored_ids.isdisjoint(_ids_of(rows))
        ]
        self._store_waiting_rows()

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """Leave the writing to another connection. Meanwhile, write through this one only by `append`."""
        self.store_leftovers()
        self.is_lent = True
        try:
            yield
        finally:
            self.is_lent = False
            self._store_waiting_rows()

    def append(self, rows: Sequence[Row], let_go: Callable[[], None] | None = None) -> None:
        if not rows:
            return
        if self.is_lent:
            if self.logged_among(_ids_of(rows)):
                raise AlreadyLogged
            self._let_wait(rows)
            return
        self.store_leftovers()
        if let_go:
            self._append_by_way_of_the_file(rows, let_go)
        else:
            super().append(rows)

    def records(self, session: str, after: int = 0, limit: int = NO_LIMIT) -> list[Record]:
        records = super().records(session, after, limit)
        waiting = [row for row in self._waiting_rows() if row.session == session and row.position > after]
        for row in waiting[: limit - len(records)]:
            records.append(Record(row.position, row.time, row.origin, decode(row.kind, row.version, row.body)))
        return records

    def logged_among(self, ids: Sequence[str]) -> set[str]:
        return super().logged_among(ids) | set(_ids_of(self._waiting_rows())).intersection(ids)

    def checkpoint(self) -> None:
        if not self.is_lent:
            super().checkpoint()

    def _waiting_rows(self) -> list[Row]:
        return list(chain.from_iterable(self._waiting))

    def _append_by_way_of_the_file(self, rows: Sequence[Row], let_go: Callable[[], None]) -> None:
        try:
            self._let_wait(rows)
        except sqlite3.OperationalError:  # On a full disk, the database may still have room in its own files.
            super().append(rows)
            return
        let_go()
        try:
            self._store_waiting_rows()
        except (AlreadyLogged, sqlite3.OperationalError) as error:
            if super().logged_among(_ids_of(rows)):
                self.recover()
                raise AlreadyLogged from None
            # They are safe where they are. The next append tries again, and has a shim to tell if that fails.
            logger.warning("The database could not take an event, which now waits: %r", error)

    def _let_wait(self, rows: Sequence[Row]) -> None:
        self._waiting.append(rows)  # First, so that `recover` knows of all that the file may hold.
        try:
            self._file.add(rows)
        except sqlite3.OperationalError:
            self._waiting.pop()
            raise
        self.position = rows[-1].position

    def _store_waiting_rows(self) -> None:
        if self._waiting:
            super().append(self._waiting_rows())
        self._waiting = []
        self._file.clear()


def _ids_of(rows: Sequence[Row]) -> list[str]:
    return [row.id for row in rows if row.id]
