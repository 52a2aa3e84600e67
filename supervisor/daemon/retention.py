"""Which sessions the log holds: forgetting, excluding, archiving and bringing back."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from supervisor.daemon.protocol import ImportCounts
from supervisor.events import Tidied
from supervisor.pipeline.engine import Engine
from supervisor.store import removal
from supervisor.store.database import transaction
from supervisor.store.export import sessions_in
from supervisor.store.queries import list_sessions
from supervisor.store.rows import Row
from supervisor.text.errors import UserError

DAY = 86400
PAUSE_BETWEEN_ARCHIVES = 0.01  # Seconds, in which hooks are answered.
# Files in the state folder from which one session cannot be taken out.
NOT_SCRUBBED = ("backups/damaged-*", "backups/*.draft", "salvage*", "reports/*")


class Retention:
    """Moves whole sessions out of the log and back. One that has left has a tombstone, which says why."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._places = engine.places
        self._log = engine.log
        self._sessions = engine.sessions
        self._tombstones = engine.sessions.tombstones

    def admit(self, session: str, *, is_excluded: bool) -> bool:
        """Say whether a session's next hook may be logged. An archived session is brought back for it.

        One that was ever in an excluded project stays out: with a part of it missing, gates would err.
        """
        if self._tombstones.get(session) == "archived":
            try:
                rows = removal.archived_rows(self._places.old_sessions, session)
            except UserError:  # The session goes on without its past.
                rows = []
            self._unarchive(session, rows)
        if is_excluded and session not in self._tombstones:
            with transaction(self._log.connection):
                removal.set_tombstone(self._log.connection, session, "excluded")
            self._tombstones[session] = "excluded"
        return session not in self._tombstones

    def forget(self, session: str) -> list[Path]:
        """Erase a session from the log, its archives and the backups. Return the files that may still hold some."""
        # With this row the last position stays in the log, and is never given out again.
        self._engine.record(Tidied(how="forgot"))
        self._tombstones[session] = "forgotten"
        self._sessions.unload(session)

        remaining = []
        if not removal.scrub(self._log.connection, session):
            remaining.append(Path(f"{self._places.database}-wal"))
        for archive in self._places.old_sessions.glob(f"*{removal.archive_stem(session)}-*"):  # Half-written ones too.
            archive.unlink()
        for backup in self._places.backups.glob("log-*.db"):
            if not removal.scrub_backup(backup, session):
                remaining.append(backup)
        for pattern in NOT_SCRUBBED:
            remaining += self._places.state.glob(pattern)
        return remaining

    async def archive_older_than(self, days: int) -> None:
        """Move the sessions that have been silent for so long into files. The summaries must be up to date."""
        cutoff = time.time() - days * DAY
        old_sessions = [
            summary.id
            for summary in list_sessions(self._log)
            if summary.last < cutoff and summary.id not in self._tombstones
        ]
        if old_sessions:
            self._engine.record(Tidied(how="archived"))
        for session in old_sessions:
            # It may have been resumed or forgotten during a pause.
            if session not in self._sessions.loaded and session not in self._tombstones:
                removal.archive(self._log, self._places.old_sessions, session)
                self._tombstones[session] = "archived"
                await asyncio.sleep(PAUSE_BETWEEN_ARCHIVES)

    async def read_back(self, file: Path) -> ImportCounts:
        """Log each session of an archive or an export that the log lacks, whole or not at all."""
        counts = ImportCounts()
        for rows in sessions_in(file):
            session = rows[0].session
            if self._tombstones.get(session) == "archived":  # An export may be older than our own archive.
                self._unarchive(session, removal.archived_rows(self._places.old_sessions, session) or rows)
            elif session not in self._tombstones and not self._log.records(session, limit=1):
                self._append_new_session(rows)
            else:
                continue
            counts.sessions += 1
            counts.events += len(rows)
            await asyncio.sleep(0)
        return counts

    def _append_new_session(self, rows: Sequence[Row]) -> None:
        # A fork shares ids with the session that it came from, and the log takes each id once.
        taken = self._log.logged_among([row.id for row in rows if row.id])
        self._sessions.append_rows(row._replace(id=None) if row.id in taken else row for row in rows)

    def _unarchive(self, session: str, rows: Sequence[Row]) -> None:
        removal.unarchive(self._log, session, rows)
        del self._tombstones[session]
        self._sessions.unload(session)
