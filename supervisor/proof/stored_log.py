"""Reading the log for the projection, in whichever process asks.

It is plain `sqlite3`, since SQLAlchemy would add a third to the memory of the daemon's worker. It reads only the table
`events`, so it waits for no summary, and takes a log of any schema.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from supervisor.events import (
    NO_SESSIONS,
    CallStarted,
    CheckRan,
    DebtTakenOver,
    FileEdited,
    FileSeen,
    ProjectSeen,
    Record,
)
from supervisor.store.quick_reads import has_log, read_only_address
from supervisor.store.rows import SessionEnd, decode

_ROWS_PER_READ = 2000  # No read is held open for long, or `forget` could not empty the write-ahead log.

# It hops along the index from one session to the next, and so reads one row of each.
_SESSION_ENDS = """
    WITH RECURSIVE names(session) AS (
        SELECT min(session) FROM events
        UNION ALL
        SELECT (SELECT min(session) FROM events WHERE session > names.session) FROM names WHERE session IS NOT NULL
    )
    SELECT events.session, position, time FROM names
    JOIN events ON position = (SELECT max(position) FROM events WHERE session = names.session)
"""
_RECORDS = """
    SELECT position, time, origin, kind, version, body FROM events
    WHERE session = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?
"""
_CHOSEN_RECORDS = """
    SELECT position, time, origin, kind, version, body FROM events
    WHERE session = :session AND origin != 'import' AND kind IN (SELECT value FROM json_each(:kinds))
    AND (time >= :since OR :agents != '[]' AND json_extract(body, '$.agent') IN (SELECT value FROM json_each(:agents)))
    ORDER BY position
"""
_MENTIONS = f"""
    SELECT DISTINCT key, value FROM events, json_tree(body)
    WHERE session = ? AND position > ? AND position <= ?
    AND kind IN {(FileEdited.kind, FileSeen.kind, ProjectSeen.kind, DebtTakenOver.kind, CheckRan.kind)}
    AND key IN ('before', 'after', 'digest', 'tree', 'repository')
"""
_RUNS_AND_EDITS = f"""
    SELECT time, kind, version, body FROM events
    WHERE session = ? AND origin != 'import' AND kind IN ('{CheckRan.kind}', '{FileEdited.kind}')
    AND (time > ? OR kind = '{FileEdited.kind}') ORDER BY position
"""
_CALLS_BEGUN = f"""
    SELECT json_extract(body, '$.call') FROM events
    WHERE session = ? AND kind = '{CallStarted.kind}' AND NOT ifnull(json_extract(body, '$.late'), 0)
    GROUP BY 1 HAVING min(time) > ?
"""


class LoggedRun(NamedTuple):
    session: str
    time: float
    event: CheckRan
    has_session_edited: bool  # Then that session has weighed its failures against its own changes.


class Mentions(NamedTuple):
    digests: set[str]  # Of all the contents that its changed files may have had.
    folders: set[str]  # The work trees of those files and of its runs, and their repositories.


class StoredLog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    @classmethod
    def open(cls, path: Path) -> "StoredLog | None":
        """None where there is no log."""
        if not has_log(path):
            return None
        if os.access(path.parent, os.W_OK):  # A daemon may start meanwhile, so take SQLite's locks wherever we can.
            return cls(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True))
        return cls(sqlite3.connect(read_only_address(path), uri=True))

    def session_ends(self) -> dict[str, SessionEnd]:
        rows = self.connection.execute(_SESSION_ENDS)
        return {session: SessionEnd(position, time) for session, position, time in rows if session not in NO_SESSIONS}

    def has_row(self, session: str, end: SessionEnd) -> bool:
        query = "SELECT 1 FROM events WHERE position = ? AND time = ? AND session = ?"
        return bool(self.connection.execute(query, (*end, session)).fetchall())

    def records(self, session: str, up_to: int = 1 << 62) -> Iterator[Record]:
        position = 0
        while rows := self.connection.execute(_RECORDS, (session, position, up_to, _ROWS_PER_READ)).fetchall():
            for position, time, origin, kind, version, body in rows:
                yield Record(position, time, origin, decode(kind, version, body))

    def hook_records(
        self, session: str, kinds: Sequence[str], *, since: float = 0, or_by: Sequence[str] = ()
    ) -> list[Record]:
        """A session's events of some kinds: those since a time, and those by the subagents with these ids.

        Only they are decoded. Those of a transcript are left out, since it may be another machine's.
        """
        wanted = {"session": session, "kinds": json.dumps(kinds), "since": since, "agents": json.dumps(or_by)}
        rows = self.connection.execute(_CHOSEN_RECORDS, wanted).fetchall()
        return [
            Record(position, time, origin, decode(kind, version, body))
            for position, time, origin, kind, version, body in rows
        ]

    def mentions(self, session: str, *, after: int, up_to: int) -> Mentions:
        """The contents and folders that some rows of a session name."""
        mentions = Mentions(digests=set(), folders=set())
        for key, value in self.connection.execute(_MENTIONS, (session, after, up_to)).fetchall():
            if key in ("tree", "repository"):
                mentions.folders.add(value)
            else:
                mentions.digests.add(value)
        return mentions

    def runs_begun_after(self, session: str, time: float) -> list[LoggedRun]:
        """Each run that a hook reported, as it was last logged. A transcript may be another machine's."""
        rows = self.connection.execute(_RUNS_AND_EDITS, (session, time)).fetchall()
        has_edited = any(kind == FileEdited.kind for _, kind, _, _ in rows)
        runs = {}
        for logged_at, kind, version, body in rows:
            if kind == CheckRan.kind:
                event = cast(CheckRan, decode(kind, version, body))
                runs[event.call, event.step, event.part] = LoggedRun(session, logged_at, event, has_edited)
        if not runs:
            return []
        calls = {call for (call,) in self.connection.execute(_CALLS_BEGUN, (session, time))}
        return [run for run in runs.values() if run.event.call in calls]
