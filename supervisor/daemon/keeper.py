"""Which sessions the log holds: forgetting, excluding, archiving and bringing back."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from supervisor.daemon.sessions import Sessions
from supervisor.events import Event, Tidied
from supervisor.files.places import Places
from supervisor.store import removal
from supervisor.store.database import transaction
from supervisor.store.export import sessions_in
from supervisor.store.queries import list_sessions
from supervisor.store.rows import Row
from supervisor.text.errors import UserError

DAY = 86400


class Keeper:
    def __init__(self, places: Places, sessions: Sessions, record: Callable[[Event], None]) -> None:
        self.places, self.sessions, self.log, self.record = places, sessions, sessions.log, record
        self.tombstones = sessions.tombstones

    def admits(self, session: str, is_excluded: bool) -> bool:
        """A session that was once in an excluded project stays out: with a part of it missing, gates would err."""
        if self.tombstones.get(session) == "archived":
            try:
                rows = removal.archived_rows(self.places.old_sessions, session)
            except UserError:  # The session goes on without its past.
                rows = []
            self.unarchive(session, rows)
        if is_excluded and session not in self.tombstones:
            with transaction(self.log.connection):
                removal.set_tombstone(self.log.connection, session, "excluded")
            self.tombstones[session] = "excluded"
        return session not in self.tombstones

    def forget(self, session: str) -> list[Path]:
        """Returns our files that may still hold some of it."""
        self.record(Tidied(how="forgot"))  # So the last position stays in the log, and is never given out again.
        self.tombstones[session] = "forgotten"
        self.sessions.live.pop(session, None)
        left = [] if removal.scrub(self.log.connection, session) else [Path(f"{self.places.database}-wal")]
        for file in self.places.old_sessions.glob(f"*{removal.stem_of(session)}-*"):  # Half-written ones too.
            file.unlink()
        left += [file for file in self.places.backups.glob("log-*.db") if not removal.scrub_backup(file, session)]
        for pattern in ("backups/damaged-*", "backups/*.draft", "salvage*", "reports/*"):
            left += self.places.state.glob(pattern)
        return left

    async def archive_older_than(self, days: int) -> None:
        """The summaries must be up to date."""
        before = time.time() - days * DAY
        old = [each.id for each in list_sessions(self.log) if each.last < before and each.id not in self.tombstones]
        if old:
            self.record(Tidied(how="archived"))
        for session in old:
            if session not in self.sessions.live and session not in self.tombstones:
                removal.archive(self.log, self.places.old_sessions, session)
                self.tombstones[session] = "archived"
                await asyncio.sleep(0.01)

    def unarchive(self, session: str, rows: Sequence[Row]) -> None:
        removal.unarchive(self.log, session, rows)
        del self.tombstones[session]
        self.sessions.live.pop(session, None)

    async def read_back(self, file: Path) -> Counter[str]:
        """Each session of an archive or an export that the log lacks, whole or not at all."""
        counts = Counter[str]()
        for rows in sessions_in(file):
            session = rows[0].session
            if self.tombstones.get(session) == "archived":  # An export may be older than our own archive.
                self.unarchive(session, removal.archived_rows(self.places.old_sessions, session) or rows)
            elif session not in self.tombstones and not self.log.records(session, most=1):
                taken = self.log.logged_among([row.id for row in rows if row.id])
                self.sessions.append_rows(row._replace(id=None) if row.id in taken else row for row in rows)
            else:
                continue
            counts.update(sessions=1, events=len(rows))
            await asyncio.sleep(0)
        return counts
