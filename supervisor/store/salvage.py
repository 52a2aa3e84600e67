"""Recovering from a damaged log: it is set aside untouched, and what can be read of it begins a new one."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from supervisor.events import GLOBAL, NO_SESSIONS, Event, Gap, Record, Tidied
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.rows import Row, decode, encode
from supervisor.store.waiting_file import WaitingFile
from supervisor.text.errors import UserError

_MAX_ROWS_PER_READ = 200
_MAX_FAILED_READS = 20_000  # After this many with no success between them, the rest of the file is given up.

# The layout of an SQLite file's header.
_HEADER_BYTES = 100
_MAGIC_BYTES = 16  # It begins with a fixed text.
_PAGE_COUNT_FIELD = slice(28, 32)

_ARCHIVED_SESSIONS = "(SELECT session FROM tombstones WHERE cause = 'archived')"
# By table, the condition for the rows that the events cannot tell again.
_IRREPLACEABLE_ROWS = {
    "tombstones": "1",
    "sessions": f"id IN {_ARCHIVED_SESSIONS}",
    "tallies": f"session IN {_ARCHIVED_SESSIONS}",
}


def salvage(path: Path, backups: Path) -> Path:
    """Replace the log at `path` with what can be read of it, and return the folder that has the damaged files.

    Until the last renames, a kill changes nothing.
    """
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="salvage") as folder:
        working_copy = Path(folder, "damaged.db")
        new_log = Path(folder, "fresh.db")
        _copy_database(path, working_copy)  # Even to read a file, SQLite may write to it.
        _mend_header(working_copy)
        with closing(sqlite3.connect(working_copy)) as damaged, Log.open(new_log) as log:
            with suppress(sqlite3.DatabaseError):
                damaged.execute("PRAGMA writable_schema = ON")  # It then reads a file that was cut short.
            _copy_events(chain(_readable_rows(damaged), *WaitingFile(path).appends()), log)
            _copy_irreplaceable_rows(damaged, log)
        damaged_folder = _set_aside(path, backups)
        os.rename(new_log, path)
    return damaged_folder


def _copy_database(source: Path, target: Path) -> None:
    target.touch()
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}{suffix}", f"{target}{suffix}")


def _mend_header(database: Path) -> None:
    """Give a file that has lost its header that of an empty database, so that SQLite opens it."""
    with closing(sqlite3.connect(":memory:")) as empty, database.open("r+b") as file:
        empty.execute("CREATE TABLE any (thing)")  # Without a table there is no header yet.
        header = bytearray(empty.serialize()[:_HEADER_BYTES])
        header[_PAGE_COUNT_FIELD] = bytes(4)  # With a count of 0, SQLite takes the size from the file.
        if file.read(_MAGIC_BYTES) != header[:_MAGIC_BYTES]:
            file.seek(0)
            file.write(header)


def _copy_events(rows: Iterable[Row], log: Log) -> None:
    """Copy each event that still decodes.

    Any session may have lost some, so each gets a gap, and no gate blocks on what is missing.
    """
    last_times: dict[str, float] = {}
    for row in rows:
        # A damaged row may hold anything in any column, or lack a field that an upcast looks for.
        with suppress(AlreadyLogged, UserError, ValueError, TypeError, KeyError):
            decode(row.kind, row.version, row.body)
            log.append([row])
            last_times[row.session] = row.time
    for session, last_time in last_times.items():
        if session not in NO_SESSIONS:
            _append_event(log, session, last_time, Gap(cause="the log was damaged"))
    _append_event(log, GLOBAL, time.time(), Tidied(how="salvaged"))


def _append_event(log: Log, session: str, event_time: float, event: Event) -> None:
    record = Record(position=log.position + 1, time=event_time, origin="live", event=event)
    log.append([encode(session, record)])


def _readable_rows(damaged: sqlite3.Connection) -> Iterator[Row]:
    """Yield the rows that SQLite can read, in order.

    One bad row fails its whole read. So near a bad page this goes row by row, and afterwards it speeds up again.
    """
    query = f"SELECT {', '.join(Row._fields)} FROM events WHERE position > ? ORDER BY position LIMIT ?"
    position = 0
    rows_per_read = _MAX_ROWS_PER_READ
    failures = 0
    while failures < _MAX_FAILED_READS:
        try:
            stored = damaged.execute(query, (position, rows_per_read)).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            if rows_per_read == 1:
                position += 1  # The very next row is the bad one.
            rows_per_read = 1
            failures += 1
            continue
        if not stored:
            return
        rows = [Row._make(columns) for columns in stored]
        yield from rows
        position = max(rows[-1].position, position + 1)  # A damaged position must not lead backwards.
        rows_per_read = min(rows_per_read * 2, _MAX_ROWS_PER_READ)
        failures = 0


def _copy_irreplaceable_rows(damaged: sqlite3.Connection, log: Log) -> None:
    for table, condition in _IRREPLACEABLE_ROWS.items():
        with suppress(sqlite3.DatabaseError):
            for row in damaged.execute(f"SELECT * FROM {table} WHERE {condition}"):
                placeholders = ",".join("?" for _ in row)
                log.connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({placeholders})", row)


def _set_aside(path: Path, backups: Path) -> Path:
    """Move a database's files into a new folder below `backups`, and return that folder."""
    backups.mkdir(mode=0o700, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=backups, prefix=time.strftime("damaged-%Y-%m-%d-")))
    for suffix in ("-wal", "-shm", ""):  # The main file goes last, so that no new log meets the old WAL.
        with suppress(FileNotFoundError):
            os.rename(f"{path}{suffix}", folder / f"{path.name}{suffix}")
    return folder
