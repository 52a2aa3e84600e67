"""Watching the log's files, whatever happens to them. While they rest, a look costs two `stat` calls."""

import contextlib
import dataclasses
import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from supervisor.files.places import Places, tilde
from supervisor.store.database import schema_version_of
from supervisor.store.guest import GuestReader
from supervisor.text.errors import UserError
from supervisor.ui.log_reading import LogReading
from supervisor.ui.snapshot import Alert, LogView

# In seconds.
_LONGEST_REST = 5.0  # Silence changes a session's state too.
_AFTERMATH = 1.0  # A commit shows a moment after its bytes are written, so we go on reading for this long.
_REPLACEMENT_SHOWN = 600.0


class _FileState(NamedTuple):
    inode: int
    size: int
    modified_ns: int


class LogWatch:
    """Gives the view of whichever log is there now. Only one thread may use it."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._reading: LogReading | None = None
        self._view = LogView()
        self._files: tuple[_FileState | None, _FileState | None] = (None, None)
        self._inode = 0  # Of the file that `_reading` is about.
        self._changed_at = 0.0
        self._read_at = -_LONGEST_REST
        self._replacement: Alert | None = None
        self._replaced_at = 0.0

    def look(self) -> LogView:
        database = self._places.database
        files = (_state_of(database), _state_of(database.with_name(f"{database.name}-wal")))
        now = time.monotonic()
        if files != self._files:
            self._files = files
            self._changed_at = now
        has_work_left = self._reading is not None and self._reading.has_work_left
        if has_work_left or now - self._changed_at < _AFTERMATH or now - self._read_at >= _LONGEST_REST:
            self._read_at = now
            self._view = self._read_or_explain(files[0])
        return self._view

    def close(self) -> None:
        """Keep what has been worked out for the next run."""
        if self._reading:
            with contextlib.suppress(DBAPIError):
                self._reading.save()
        self._drop_reading()

    def _read_or_explain(self, file: _FileState | None) -> LogView:
        try:
            view = self._read(file)
        except DBAPIError as error:
            return self._unreadable(f"{tilde(self._places.database)}: {error.orig}. Run `supervisor doctor`.")
        except UserError as error:
            return self._unreadable(str(error))
        finally:
            if self._reading:
                self._reading.log.let_go()
        if self._replacement and time.monotonic() - self._replaced_at < _REPLACEMENT_SHOWN:
            return dataclasses.replace(view, alerts=(self._replacement,))
        return view

    def _read(self, file: _FileState | None) -> LogView:
        if file is None or file.size == 0:
            self._drop_reading()
            if self._inode:
                self._note_replacement("removed", "Sessions from before then are no longer shown.")
            self._inode = 0
            return LogView()

        if self._inode and (file.inode != self._inode or (self._reading and not self._reading.is_of_this_log())):
            self._drop_reading()
            self._note_replacement(
                "replaced", "This is the new one. If you did not expect it, run `supervisor doctor`."
            )
        self._inode = file.inode
        if self._reading is None:
            self._reading = self._begin_reading()
        if self._reading is None:
            return LogView()
        return self._reading.look()

    def _begin_reading(self) -> LogReading | None:
        """None while the daemon has not yet made the tables."""
        log = GuestReader.open(self._places.database)
        with contextlib.ExitStack() as unless_kept:
            unless_kept.enter_context(log)
            version = schema_version_of(log.connection, tilde(self._places.database))
            if version.revision is None:
                return None
            if not version.is_current:
                raise UserError("It is an earlier version's. `supervisor start` upgrades it.")
            unless_kept.pop_all()
        return LogReading(log, self._places.overviews)

    def _unreadable(self, cause: str) -> LogView:
        self._drop_reading()
        return LogView(is_readable=False, alerts=(Alert("The log cannot be read.", cause, "bad"),))

    def _drop_reading(self) -> None:
        if self._reading:
            self._reading.log.close()
        self._reading = None

    def _note_replacement(self, how: str, advice: str) -> None:
        self._replacement = Alert(f"The log was {how} at {time.strftime('%H:%M')}.", advice)
        self._replaced_at = time.monotonic()


def _state_of(path: Path) -> _FileState | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return _FileState(status.st_ino, status.st_size, status.st_mtime_ns)
