"""A damaged log is set aside untouched, and what can be read of it begins a new one."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from supervisor.events import GLOBAL, NO_SESSIONS, Gap, Record, Tidied
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.rows import Row, decode, encode
from supervisor.text.errors import UserError

PARTS = ("-wal", "-shm", "")
MAX_FAILED_READS = 20_000
BATCH = 200
ARCHIVED = "(SELECT session FROM tombstones WHERE cause = 'archived')"
# What the events cannot tell again.
KEPT = {"tombstones": "1", "sessions": f"id IN {ARCHIVED}", "tallies": f"session IN {ARCHIVED}"}


def salvage(path: Path, backups: Path) -> Path:
    """Returns the folder that has the damaged files. Until the last renames, a kill changes nothing."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="salvage") as folder:
        copy, fresh = Path(folder, "damaged.db"), Path(folder, "fresh.db")
        copy.touch()
        for part in ("", "-wal"):  # Even to read a file, SQLite may write to it.
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{part}", f"{copy}{part}")
        mend_header(copy)
        with contextlib.closing(sqlite3.connect(copy)) as damaged, Log.open(fresh) as log:
            with contextlib.suppress(sqlite3.DatabaseError):
                damaged.execute("PRAGMA writable_schema = ON")  # It then reads a file that was cut short.
            copy_events(damaged, log)
            for table, condition in KEPT.items():
                with contextlib.suppress(sqlite3.DatabaseError):
                    for row in damaged.execute(f"SELECT * FROM {table} WHERE {condition}"):
                        log.connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
        backups.mkdir(mode=0o700, exist_ok=True)
        aside = Path(tempfile.mkdtemp(dir=backups, prefix=time.strftime("damaged-%Y-%m-%d-")))
        for part in PARTS:
            with contextlib.suppress(FileNotFoundError):
                os.rename(f"{path}{part}", aside / f"{path.name}{part}")
        os.rename(fresh, path)
    return aside


def mend_header(copy: Path) -> None:
    """That of an empty database will do, once it leaves the size to be taken from the file."""
    with contextlib.closing(sqlite3.connect(":memory:")) as empty, copy.open("r+b") as file:
        empty.execute("CREATE TABLE any (thing)")
        header = bytearray(empty.serialize()[:100])
        header[28:32] = bytes(4)
        if file.read(16) != header[:16]:
            file.seek(0)
            file.write(header)


def copy_events(damaged: sqlite3.Connection, log: Log) -> None:
    """Any session may have lost events, so each gets a gap, and no gate blocks on what is missing."""
    last_times: dict[str, float] = {}
    for row in readable_rows(damaged):
        with contextlib.suppress(AlreadyLogged, UserError, ValueError, TypeError):
            decode(row.kind, row.version, row.body)
            log.append([row])
            last_times[row.session] = row.time
    for session, then in last_times.items():
        if session not in NO_SESSIONS:
            log.append([encode(session, Record(log.position + 1, then, "live", Gap(cause="the log was damaged")))])
    log.append([encode(GLOBAL, Record(log.position + 1, time.time(), "live", Tidied(how="salvaged")))])


def readable_rows(damaged: sqlite3.Connection) -> Iterator[Row]:
    """Near a bad page it goes row by row, since one bad row fails its whole batch."""
    query = f"SELECT {', '.join(Row._fields)} FROM events WHERE position > ? ORDER BY position LIMIT ?"
    after, size, failures = 0, BATCH, 0
    while failures < MAX_FAILED_READS:
        try:
            rows = damaged.execute(query, (after, size)).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            after, size, failures = after + (size == 1), 1, failures + 1
            continue
        if not rows:
            return
        yield from map(Row._make, rows)
        after, size, failures = max(rows[-1][0], after + 1), min(size * 2, BATCH), 0
