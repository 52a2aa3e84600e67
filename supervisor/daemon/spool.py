"""Draining the requests that shims put aside while the daemon was silent."""

import asyncio
import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator

from supervisor.daemon.backlog import Backlog, SpooledRequest, SpoolReceiver
from supervisor.daemon.protocol import GREETING, MAX_HEADER, InvalidRequest, Request
from supervisor.files.places import Places

# We wait a second in all for a shim that is writing. One that hangs there must not hang us.
LOCK_ATTEMPTS = 200
LOCK_POLL_INTERVAL = 0.005
PATIENCE = 0.01  # Seconds for which a hook waits for the requests of other sessions.


def requests_in(content: bytes) -> Iterator[Request]:
    """Split a spool into its frames. One that was cut short keeps what it has, and those behind it are still found."""
    start = content.find(GREETING)
    while 0 <= start < len(content):
        end_of_header = content.find(b"\n", start, start + MAX_HEADER)
        request = None
        if end_of_header >= 0:
            with contextlib.suppress(InvalidRequest):
                request = Request.from_header(content[start:end_of_header])
        if request is None:
            start = content.find(GREETING, start + 1)
            continue
        end = _end_of_body(content, end_of_header + 1, request.length)
        request.body = content[end_of_header + 1 : end]
        yield request
        start = end


def _end_of_body(content: bytes, start: int, declared_length: int) -> int:
    """A whole body is followed by the next frame, or by nothing. Any other ends where the next frame begins."""
    end = start + declared_length
    if end == len(content) or content.startswith(GREETING, end):
        return end
    next_frame = content.find(GREETING, start)
    return next_frame if next_frame >= 0 else len(content)


class Spool:
    """Passes each spooled request to a receiver, in order.

    The file is renamed before it is read, so that shims go on in a new one, and deleted only when all of it is logged.
    After a kill it is read again, and the requests' ids keep them from being logged twice.
    """

    def __init__(self, places: Places, receiver: SpoolReceiver) -> None:
        self._path = str(places.spool)
        self._claimed = places.draining_spool
        self._told = places.state / "told"  # Where shims note whom they have told of this outage.
        self._attempts = places.spool.with_name("spool.attempts")
        self._receiver = receiver
        self._backlog: Backlog | None = None
        self._draining: asyncio.Task[None] | None = None
        self._has_claimed_file = self._claimed.exists()  # Kept in memory, to save each hook a system call.

    def has_requests(self) -> bool:
        return self._draining is not None or self._has_claimed_file or os.access(self._path, os.F_OK)

    async def drain(self) -> None:
        """Return once the spool is empty. Callers that come meanwhile wait for the same drain."""
        if draining := self._start_draining():
            await asyncio.shield(draining)

    async def catch_up(self, session: str) -> None:
        """Return once the spool has nothing of one session. Those of the others may take much longer."""
        draining = self._start_draining()
        if draining is None:
            return
        await asyncio.wait([draining], timeout=PATIENCE)
        while not draining.done():
            if session and await self._go_ahead(session):
                return
            await asyncio.wait([draining], timeout=PATIENCE)
        draining.result()

    def _start_draining(self) -> asyncio.Task[None] | None:
        if self._draining is None and self.has_requests():
            self._draining = asyncio.create_task(self._log_all())
        return self._draining

    async def _go_ahead(self, session: str) -> bool:
        """Log a session's part of the claimed file. Return whether that was all, with no more in the next file."""
        backlog = self._backlog
        if backlog is None:
            return False
        await backlog.log_session(session)
        has_more = os.access(self._path, os.F_OK) and await asyncio.to_thread(self._next_file_names, session)
        return not has_more and self._backlog is backlog

    def _next_file_names(self, session: str) -> bool:
        with contextlib.suppress(FileNotFoundError), open(self._path, "rb") as file:
            return session.encode() in file.read()
        return True

    async def _log_all(self) -> None:
        try:
            while self._claimed.exists() or await self._claim():
                self._has_claimed_file = True
                await self._log_claimed_requests()
                self._attempts.unlink(missing_ok=True)
                self._claimed.unlink()
                self._has_claimed_file = False
            shutil.rmtree(self._told, ignore_errors=True)  # The next outage is news again.
        finally:
            self._draining = None

    async def _log_claimed_requests(self) -> None:
        self._backlog = await asyncio.to_thread(self._read_claimed_file)
        try:
            await self._backlog.log_all()
        finally:
            self._backlog = None

    def _read_claimed_file(self) -> Backlog:
        numbered = enumerate(requests_in(self._claimed.read_bytes()))
        requests = [SpooledRequest(number, self._receiver.session_of(request), request) for number, request in numbered]
        return Backlog(requests, self._attempts, self._receiver)

    async def _claim(self) -> bool:
        """Rename the spool under the lock that shims take to write. Return False if there is none."""
        try:
            with open(self._path, "rb") as file:
                for _ in range(LOCK_ATTEMPTS):
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    await asyncio.sleep(LOCK_POLL_INTERVAL)
                os.replace(self._path, self._claimed)
        except FileNotFoundError:
            return False
        return True
