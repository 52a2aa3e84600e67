"""The requests of one spool file, while they are logged.

A request that kills the daemon would do so again after each restart. So every attempt is counted on disk before it is
made, and the count is cleared when the daemon has lived through it.
"""

import asyncio
import contextlib
import logging
import os
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from supervisor.daemon.protocol import InvalidRequest, Request

MAX_DEATHS = 3  # With fewer, a few kills from outside could cost a harmless event.

logger = logging.getLogger(__name__)


class SpoolReceiver(Protocol):
    """Where spooled requests go."""

    def session_of(self, request: Request) -> str:
        """Return "" where that cannot be told."""

    async def make_ready(self, session: str) -> None:
        """Do the slow things that any request of this session would need first."""

    async def log_spooled(self, request: Request) -> None:
        """Raises InvalidRequest for one that is to be skipped."""

    async def give_up_on(self, request: Request, cause: str) -> None:
        """Deal with a request without looking into it."""


class SpooledRequest(NamedTuple):
    number: int  # Its place in the file.
    session: str
    request: Request


class Backlog:
    """Logs requests in the order of the file, but lets one session go ahead of the others."""

    def __init__(self, requests: list[SpooledRequest], attempts_file: Path, receiver: SpoolReceiver) -> None:
        self._requests = requests
        self._receiver = receiver
        self._attempts_file = attempts_file  # One byte for each request: how often the daemon has died during it.
        self._deaths = b""
        with contextlib.suppress(FileNotFoundError):
            self._deaths = attempts_file.read_bytes()
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # By session, as are the queues.
        self._queues: dict[str, deque[SpooledRequest]] = defaultdict(deque)
        for spooled in requests:
            self._queues[spooled.session].append(spooled)

    async def log_all(self) -> None:
        for spooled in self._requests:
            await self.log_session(spooled.session, up_to=spooled.number)

    async def log_session(self, session: str, up_to: float = float("inf")) -> None:
        queue = self._queues[session]
        async with self._locks[session]:
            while queue and queue[0].number <= up_to:
                await self._log(queue[0])
                queue.popleft()
                await asyncio.sleep(0)

    async def _log(self, spooled: SpooledRequest) -> None:
        await self._receiver.make_ready(spooled.session)
        deaths = int.from_bytes(self._deaths[spooled.number : spooled.number + 1])
        if deaths >= MAX_DEATHS:
            await self._receiver.give_up_on(spooled.request, "a payload ended the daemon each time that it was read")
            return
        try:
            with self._counted_as_a_death(spooled.number, deaths):
                await self._receiver.log_spooled(spooled.request)
        except InvalidRequest as error:
            logger.warning("Skipped a spooled request: %s", error)

    @contextlib.contextmanager
    def _counted_as_a_death(self, number: int, deaths_so_far: int) -> Iterator[None]:
        self._store_count(number, deaths_so_far + 1)
        try:
            yield
        finally:
            self._store_count(number, 0)

    def _store_count(self, number: int, count: int) -> None:
        with contextlib.suppress(OSError):  # A full disk is for the log to report.
            descriptor = os.open(self._attempts_file, os.O_WRONLY | os.O_CREAT, 0o600)
            try:
                os.pwrite(descriptor, bytes([count]), number)
            finally:
                os.close(descriptor)
