"""The two ways in which a session leaves the log: for an archive, or for good.

The database refuses to delete a session's events until that session has a tombstone. The tombstone then stays, and
tells hooks and imports why the session is not there.
"""

import gzip
import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select
from sqlalchemy.exc import DBAPIError

from supervisor.events import CallStarted
from supervisor.files.atomic import write_atomically
from supervisor.store.database import connect, transaction
from supervisor.store.export import export_line, rows_in
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import Row
from supervisor.store.schema import calls, events, sessions, tallies, tombstones

# Why a session has a tombstone: the user erased it, it grew old, or it worked in a folder that the policy excludes.
Cause = Literal["forgotten", "archived", "excluded"]


def tombstones_in(log: LogReader) -> dict[str, Cause]:
    """Return the cause of each tombstone, by session."""
    return {row.session: row.cause for row in log.connection.execute(select(tombstones))}


def set_tombstone(connection: Connection, session: str, cause: Cause | None) -> None:
    """Give a session a tombstone, in place of any that it has.

    Without a cause it counts as forgotten. That also works in a backup from before tombstones had a cause.
    """
    connection.execute(delete(tombstones).where(tombstones.c.session == session))
    values = {"session": session, "time": time.time()}
    if cause:
        values["cause"] = cause
    connection.execute(insert(tombstones).values(values))


def archive_stem(session: str) -> str:
    """Return how the names of a session's archives begin. Its id comes from a client, so it is no safe file name."""
    return hashlib.sha256(session.encode()).hexdigest()[:16]


def archives_of(folder: Path, session: str) -> list[Path]:
    return sorted(folder.glob(f"{archive_stem(session)}-*.jsonl.gz"))


def archived_rows(folder: Path, session: str) -> list[Row]:
    """Read a session's rows from all of its archives, once each and in order."""
    rows: set[Row] = set()
    for file in archives_of(folder, session):
        rows.update(rows_in(file))
    return sorted(rows)


def archive(log: Log, folder: Path, session: str) -> None:
    """Move a session's rows to a file in `folder`. The file is on disk before any row goes, and the summaries stay."""
    if rows := log.rows(session):
        lines = b"".join(export_line(row) for row in rows)
        file = folder / f"{archive_stem(session)}-{rows[0].position}.jsonl.gz"
        write_atomically(file, gzip.compress(lines, compresslevel=6))
    with transaction(log.connection):
        set_tombstone(log.connection, session, "archived")
        log.connection.execute(delete(events).where(events.c.session == session))


def unarchive(log: Log, session: str, rows: Sequence[Row]) -> None:
    """Put a session's rows back at their old positions, so that no summary and no team's store counts them again."""
    with transaction(log.connection):
        if rows:
            log.connection.execute(insert(events), [row._asdict() for row in rows])
        log.connection.execute(delete(tombstones).where(tombstones.c.session == session))


def erase(connection: Connection, session: str) -> None:
    """Delete a session's events and summaries inside the caller's transaction, and leave only a tombstone."""
    if connection.dialect.name == "sqlite":  # The ids of calls are not shipped to a team's store.
        _erase_call_ids(connection, session)
    set_tombstone(connection, session, cause=None)
    connection.execute(delete(events).where(events.c.session == session))
    connection.execute(delete(tallies).where(tallies.c.session == session))
    connection.execute(delete(sessions).where(sessions.c.id == session))


def _erase_call_ids(connection: Connection, session: str) -> None:
    call_ids = select(func.json_extract(events.c.body, "$.call"))
    call_ids = call_ids.where(events.c.session == session, events.c.kind == CallStarted.kind)
    connection.execute(delete(calls).where(calls.c.id.in_(call_ids)))


def scrub(connection: Connection, ids: Sequence[str]) -> bool:
    """Erase some sessions, and rewrite the database's file, whose free pages would keep their text.

    Returns whether it is all gone. It is not if a reader holds the WAL, which then cannot be emptied.
    """
    with transaction(connection):
        for session in ids:
            erase(connection, session)
    connection.exec_driver_sql("VACUUM")
    was_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    return not was_blocked


def scrub_backup(path: Path, ids: Sequence[str]) -> bool:
    """Scrub some sessions from a backup of the log, and return whether it is all gone."""
    try:
        with connect(path, "rw") as connection:
            return scrub(connection, ids)
    except DBAPIError:
        return False
