"""The two ways in which a session leaves the log: for an archive, or for good."""

import gzip
import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, delete, insert, select
from sqlalchemy.exc import DBAPIError

from supervisor.events import CallStarted
from supervisor.files.atomic import write_atomically
from supervisor.store.database import connect, transaction
from supervisor.store.export import line_of, rows_in
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import Row
from supervisor.store.schema import calls, events, sessions, tallies, tombstones

Cause = Literal["forgotten", "archived", "excluded"]


def tombstones_in(log: LogReader) -> dict[str, Cause]:
    return {row.session: row.cause for row in log.connection.execute(select(tombstones))}


def set_tombstone(connection: Connection, session: str, cause: Cause | None) -> None:
    """Without a cause it is a forgotten one's, in any version of the schema."""
    connection.execute(delete(tombstones).where(tombstones.c.session == session))
    values = {"session": session, "time": time.time()} | ({"cause": cause} if cause else {})
    connection.execute(insert(tombstones).values(values))


def stem_of(session: str) -> str:
    return hashlib.sha256(session.encode()).hexdigest()[:16]  # An id comes from a client, so it is no file name.


def archives_of(folder: Path, session: str) -> list[Path]:
    return sorted(folder.glob(f"{stem_of(session)}-*.jsonl.gz"))


def archived_rows(folder: Path, session: str) -> list[Row]:
    return sorted({row for file in archives_of(folder, session) for row in rows_in(file)})


def archive(log: Log, folder: Path, session: str) -> None:
    """The file is on disk before any row goes. The summaries stay."""
    if rows := log.rows(session):
        content = gzip.compress(b"".join(map(line_of, rows)), compresslevel=6)
        write_atomically(folder / f"{stem_of(session)}-{rows[0].position}.jsonl.gz", content)
    with transaction(log.connection):
        set_tombstone(log.connection, session, "archived")
        log.connection.execute(delete(events).where(events.c.session == session))


def unarchive(log: Log, session: str, rows: Sequence[Row]) -> None:
    """At their old positions, so that no summary and no team's store counts them again."""
    with transaction(log.connection):
        if rows:
            log.connection.execute(insert(events), [row._asdict() for row in rows])
        log.connection.execute(delete(tombstones).where(tombstones.c.session == session))


def erase(connection: Connection, session: str) -> None:
    """Inside the caller's transaction."""
    started = LogReader(connection).records(session) if connection.dialect.name == "sqlite" else []
    for event in (record.event for record in started if isinstance(record.event, CallStarted)):
        connection.execute(delete(calls).where(calls.c.id == event.call))
    set_tombstone(connection, session, None)
    for column in (events.c.session, tallies.c.session, sessions.c.id):
        connection.execute(delete(column.table).where(column == session))


def scrub(connection: Connection, session: str) -> bool:
    """Erase it, and rewrite the file, whose free pages would keep its text. False if a reader holds the WAL."""
    with transaction(connection):
        erase(connection, session)
    connection.exec_driver_sql("VACUUM")
    return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


def scrub_backup(path: Path, session: str) -> bool:
    try:
        with connect(path, "rw") as connection:
            return scrub(connection, session)
    except DBAPIError:
        return False
