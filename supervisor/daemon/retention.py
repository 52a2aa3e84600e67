"""Which sessions the log holds: forgetting, excluding, archiving and bringing back.

To move a session takes as long as the session is, and to forget one as long as the whole log. So that is done in a
thread, on a connection of its own, to which the log is lent meanwhile. Hooks go on being answered.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from supervisor.daemon.protocol import ImportCounts
from supervisor.daemon.set_aside import payloads_of
from supervisor.events import Tidied
from supervisor.files.places import Places
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.logged_sessions import placed_from
from supervisor.reports import session_cache
from supervisor.store import removal
from supervisor.store.check_rows import checks_run_in
from supervisor.store.daemon_log import DaemonLog
from supervisor.store.database import connect, transaction
from supervisor.store.export import sessions_in
from supervisor.store.log import Log
from supervisor.store.queries import sessions_silent_since, tombstone_of
from supervisor.store.rows import Row
from supervisor.text.errors import UserError

DAY = 86400
# Files in the state folder from which one session cannot be taken out.
NOT_SCRUBBED = ("backups/damaged-*", "backups/*.draft", "salvage*", "reports/*")

Outcome = TypeVar("Outcome")


class Retention:
    """Moves whole sessions out of the log and back. One that has left has a tombstone, which says why."""

    def __init__(self, engine: Engine, log: DaemonLog) -> None:
        self.lending = asyncio.Lock()  # Held while the log is lent. Take it to write by any other way than `append`.
        self._engine = engine
        self._places = engine.places
        self._log = log
        self._sessions = engine.sessions
        self._tombstones = engine.sessions.tombstones
        self._excluded_meanwhile: list[str] = []  # Their tombstones are yet to be stored.

    async def bring_back(self, session: str) -> None:
        """Return a session to the log if it is archived. Do this before `admit`, which would hold the loop for it."""
        if self._tombstones.get(session) != "archived":
            return
        async with self.lending:
            if self._tombstones.get(session) == "archived":
                await self._with_the_log(partial(_unarchive, places=self._places, session=session))
                self._note_return(session)

    def admit(self, session: str, *, is_excluded: bool) -> bool:
        """Say whether a session's next hook may be logged. An archived session is brought back for it.

        One that was ever in an excluded project stays out: with a part of it missing, gates would err.
        """
        if self._tombstones.get(session) == "archived":
            if self._log.is_lent:
                raise sqlite3.OperationalError("the log is being rewritten")  # The shim spools the hook.
            _unarchive(self._log, self._places, session)
            self._note_return(session)
        if is_excluded and session not in self._tombstones:
            self._tombstones[session] = "excluded"
            self._excluded_meanwhile.append(session)
            if not self._log.is_lent:
                self._store_exclusions()
        return session not in self._tombstones

    async def forget(self, session: str) -> list[Path]:
        """Erase a session from the log, its archives and the backups. Return the files that may still hold some.

        The runs of `supervisor check` that its agents started go with it, since they hold its edits and their output.
        """
        async with self.lending:
            # With this row the last position stays in the log, and is never given out again.
            self._engine.record(Tidied(how="forgot"))
            self._tombstones[session] = "forgotten"
            self._sessions.unload(session)
            check_sessions = await self._with_the_log(partial(_check_sessions_of, places=self._places, session=session))
            for check_session in check_sessions:
                self._tombstones[check_session] = "forgotten"
                self._sessions.unload(check_session)
            erase = partial(_erase_everywhere, places=self._places, sessions=[session, *check_sessions])
            return await self._with_the_log(erase)

    async def archive_older_than(self, days: int) -> None:
        """Move the sessions that have been silent for so long into files. The summaries must be up to date."""
        old_sessions = sessions_silent_since(self._log, time.time() - days * DAY)
        if old_sessions:
            self._engine.record(Tidied(how="archived"))
        for session in old_sessions:
            async with self.lending:
                # It may have been resumed or forgotten in the meantime.
                if not self._sessions.is_in_use(session) and session not in self._tombstones:
                    await self._archive(session)
        if old_sessions:
            await asyncio.to_thread(_drop_from_projection, self._places, old_sessions)

    async def read_back(self, file: Path) -> ImportCounts:
        """Log each session of an archive or an export that the log lacks, whole or not at all."""
        counts = ImportCounts()
        sessions = sessions_in(file)
        while rows := await asyncio.to_thread(lambda: next(sessions, None)):
            async with self.lending:
                if await self._take_in(rows[0].session, rows):
                    counts.sessions += 1
                    counts.events += len(rows)
        return counts

    async def _archive(self, session: str) -> None:
        self._tombstones[session] = "archived"  # From now on, a hook of the session waits to bring it back.
        try:
            await self._with_the_log(partial(removal.archive, folder=self._places.old_sessions, session=session))
        finally:
            if tombstone_of(self._log, session) is None:
                del self._tombstones[session]

    async def _take_in(self, session: str, rows: Sequence[Row]) -> bool:
        if self._tombstones.get(session) == "archived":
            await self._with_the_log(partial(_unarchive, places=self._places, session=session, exported=rows))
            self._note_return(session)
            return True
        async with self._sessions.held(session):
            if session in self._tombstones or self._log.records(session, limit=1):
                return False
            first_position = self._sessions.next_position()
            self._log.position += len(rows)  # The rows that wait meanwhile come after these.
            await self._with_the_log(partial(_append_session, rows=rows, first_position=first_position))
            self._sessions.unload(session)
        return True

    async def _with_the_log(self, rewrite: Callable[[Log], Outcome]) -> Outcome:
        """Run a function that writes the log in a thread. The caller holds `lending`."""

        def on_its_own_connection() -> Outcome:
            with Log(connect(self._places.database, "rw", "synchronous = NORMAL")) as log:
                return rewrite(log)

        with self._log.lent():
            rewriting = asyncio.get_running_loop().run_in_executor(None, on_its_own_connection)
            try:
                await asyncio.wait([rewriting])
            except asyncio.CancelledError:
                await asyncio.wait([rewriting])  # A thread cannot be ended, and it is still writing.
                raise
        self._store_exclusions()
        return rewriting.result()

    def _store_exclusions(self) -> None:
        while self._excluded_meanwhile:
            with transaction(self._log.connection):
                removal.set_tombstone(self._log.connection, self._excluded_meanwhile[-1], "excluded")
            self._excluded_meanwhile.pop()

    def _note_return(self, session: str) -> None:
        del self._tombstones[session]
        self._sessions.unload(session)


def _check_sessions_of(log: Log, places: Places, session: str) -> list[str]:
    try:
        return checks_run_in(log.rows(session) or removal.archived_rows(places.old_sessions, session))
    except (UserError, ValueError):  # A session that cannot be read must be erased all the same.
        return []


def _erase_everywhere(log: Log, places: Places, sessions: Sequence[str]) -> list[Path]:
    remaining = []
    if not removal.scrub(log.connection, sessions):
        remaining.append(Path(f"{places.database}-wal"))
    _drop_from_projection(places, sessions)
    session_cache.drop_sessions(places.overviews, sessions)
    for session in sessions:
        archives = places.old_sessions.glob(f"*{removal.archive_stem(session)}-*")  # Half-written ones too.
        for file in (*archives, *payloads_of(places, session)):
            file.unlink()
    for backup in places.backups.glob("log-*.db"):
        if not removal.scrub_backup(backup, sessions):
            remaining.append(backup)
    for pattern in NOT_SCRUBBED:
        remaining += places.state.glob(pattern)
    return remaining


def _drop_from_projection(places: Places, sessions: Sequence[str]) -> None:
    from supervisor.proof.projection import drop_sessions  # Most daemons never need it.

    drop_sessions(places.projection, sessions)


def _unarchive(log: Log, places: Places, session: str, exported: Sequence[Row] = ()) -> None:
    """Our own archive goes before an export, which may be older. With neither, the session goes on without its past."""
    try:
        rows = removal.archived_rows(places.old_sessions, session)
    except UserError:
        rows = []
    removal.unarchive(log, session, rows or exported)


def _append_session(log: Log, rows: Sequence[Row], first_position: int) -> None:
    # A fork shares ids with the session that it came from, and the log takes each id once.
    taken = log.logged_among([row.id for row in rows if row.id])
    log.append(placed_from(first_position, (row._replace(id=None) if row.id in taken else row for row in rows)))
