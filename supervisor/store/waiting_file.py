"""The file in which rows survive a kill until the database has them. Each line is the rows of one append, as JSON."""

import contextlib
import errno
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from pydantic_core import from_json, to_json

from supervisor.files.places import WAITING_ROWS
from supervisor.store.rows import Row


class WaitingFile:
    """It stays open once it has been written, since nearly every hook writes it."""

    def __init__(self, database: Path) -> None:
        self._path = database.with_name(WAITING_ROWS)
        self._descriptor: int | None = None

    def appends(self) -> list[list[Row]]:
        """Return the rows in the file, in a list for each append."""
        appends = []
        with contextlib.suppress(FileNotFoundError):
            for line in self._path.read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):  # An append that was cut short was never answered.
                    appends.append([Row(*columns) for columns in from_json(line)])
        return [rows for rows in appends if rows]

    def add(self, rows: Sequence[Row]) -> None:
        """Raises SQLite's OperationalError, which is how a full disk shows at any other write of the log."""
        line = b"\n" + to_json(rows)  # A kill may have cut the line before short.
        try:
            descriptor = self._opened()
            written = os.write(descriptor, line)
            if written < len(line):
                os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError as error:
            raise sqlite3.OperationalError(error.strerror) from error

    def clear(self) -> None:
        if self._descriptor is None:
            self._path.unlink(missing_ok=True)
        else:
            os.ftruncate(self._descriptor, 0)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _opened(self) -> int:
        if self._descriptor is not None and os.fstat(self._descriptor).st_nlink == 0:  # Someone has deleted it.
            self.close()
        if self._descriptor is None:
            self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        return self._descriptor
