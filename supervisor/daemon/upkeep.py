"""Work that waits for a quiet moment after a request."""

import asyncio
import logging
import time

from supervisor.daemon.operations import Operations

QUIET = 2.0  # Seconds without a new event.
LONGEST_DELAY = 60.0
logger = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, operations: Operations) -> None:
        self.operations = operations
        self.task: asyncio.Task[None] | None = None

    def schedule(self) -> None:
        if self.task is None:
            self.task = asyncio.create_task(self.run())

    async def run(self) -> None:
        log, latest = self.operations.log, time.monotonic() + LONGEST_DELAY
        try:
            position = -1
            while position != log.position and time.monotonic() < latest:
                position = log.position
                await asyncio.sleep(QUIET)
            if self.operations.ends_if_outdated():
                return
            with self.operations.ending_on_damage():
                await self.operations.spool.drained()
                while self.operations.summaries.step():
                    await asyncio.sleep(0.001)
                log.checkpoint()
        except Exception:
            logger.exception("Upkeep failed.")
        finally:
            self.task = None

    def close(self) -> None:
        if self.task:
            self.task.cancel()
