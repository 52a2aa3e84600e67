"""Draining the requests that shims put aside while the daemon was silent."""

import asyncio
import contextlib
import fcntl
import logging
import os
import shutil
from collections.abc import Awaitable, Callable, Iterator

from supervisor.daemon.protocol import GREETING, MAX_HEADER, InvalidRequest, Request
from supervisor.files.places import Places

# We wait a second in all for a shim that is writing. One that hangs there must not hang us.
LOCK_ATTEMPTS = 200
LOCK_POLL_INTERVAL = 0.005

logger = logging.getLogger(__name__)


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
    """Passes each spooled request to `log_request`, in order.

    The file is renamed before it is read, so that shims go on in a new one, and deleted only when all of it is logged.
    After a kill it is read again, and the requests' ids keep them from being logged twice.
    """

    def __init__(self, places: Places, log_request: Callable[[Request], Awaitable[None]]) -> None:
        self._path = str(places.spool)
        self._claimed = places.spool.with_name("spool.draining")
        self._told = places.state / "told"  # Where shims note whom they have told of this outage.
        self._log_request = log_request
        self._draining: asyncio.Task[None] | None = None
        self._has_claimed_file = self._claimed.exists()  # Kept in memory, to save each hook a system call.

    async def drain(self) -> None:
        """Return once the spool is empty. Callers that come meanwhile wait for the same drain."""
        if self._draining is None and (self._has_claimed_file or os.access(self._path, os.F_OK)):
            self._draining = asyncio.create_task(self._log_all())
        if self._draining:
            await asyncio.shield(self._draining)

    async def _log_all(self) -> None:
        try:
            while self._claimed.exists() or await self._claim():
                self._has_claimed_file = True
                await self._log_claimed_requests()
                self._claimed.unlink()
                self._has_claimed_file = False
            shutil.rmtree(self._told, ignore_errors=True)  # The next outage is news again.
        finally:
            self._draining = None

    async def _log_claimed_requests(self) -> None:
        for request in requests_in(self._claimed.read_bytes()):
            try:
                await self._log_request(request)
            except InvalidRequest as error:
                logger.warning("Skipped a spooled request: %s", error)
            await asyncio.sleep(0)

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
