"""Draining the requests that shims put aside while the daemon was silent."""

import asyncio
import contextlib
import fcntl
import logging
import os
import shutil
from collections.abc import Awaitable, Callable, Iterator

from supervisor.daemon.protocol import GREETING, MAX_HEADER, Invalid, Request
from supervisor.files.places import Places

logger = logging.getLogger(__name__)


def requests_in(content: bytes) -> Iterator[Request]:
    """A frame that was cut short keeps what it has, and the frames behind it are still found."""
    at = content.find(GREETING)
    while at >= 0:
        end_of_header = content.find(b"\n", at, at + MAX_HEADER)
        try:
            request = Request.from_header(content[at:end_of_header] if end_of_header > 0 else b"")
        except Invalid:
            at = content.find(GREETING, at + 1)
            continue
        start, end = end_of_header + 1, end_of_header + 1 + request.length
        if end != len(content) and not content.startswith(GREETING, end):
            end = content.find(GREETING, start)
        request.body = content[start:end] if end >= 0 else content[start:]
        yield request
        at = end if end < len(content) else -1


class Spool:
    def __init__(self, places: Places, take: Callable[[Request], Awaitable[None]]) -> None:
        self.path, self.take = str(places.spool), take
        self.taken, self.told = places.spool.with_name("spool.draining"), places.state / "told"
        self.draining: asyncio.Task[None] | None = None
        self.left_over = self.taken.exists()  # From a daemon that was killed while draining.

    async def drained(self) -> None:
        if self.draining is None and (self.left_over or os.access(self.path, os.F_OK)):
            self.draining = asyncio.create_task(self.drain())
        if self.draining:
            await asyncio.shield(self.draining)

    async def drain(self) -> None:
        try:
            while self.taken.exists() or await self.claim():
                self.left_over = True
                for request in requests_in(self.taken.read_bytes()):
                    try:
                        await self.take(request)
                    except Invalid as error:
                        logger.warning("Skipped a spooled request: %s", error)
                    await asyncio.sleep(0)
                self.taken.unlink()
                self.left_over = False
            shutil.rmtree(self.told, ignore_errors=True)  # The next outage is news again.
        finally:
            self.draining = None

    async def claim(self) -> bool:
        try:
            with open(self.path, "rb") as file:
                for _ in range(200):  # A shim that hangs in mid-write must not hang us.
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    await asyncio.sleep(0.005)
                os.replace(self.path, self.taken)
        except FileNotFoundError:
            return False
        return True
