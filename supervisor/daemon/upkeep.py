"""Work that waits for a quiet moment after a request: the summaries, the log's checkpoint, and noticing an upgrade."""

import asyncio
import logging
import time

from supervisor.daemon.operations import Operations

# In seconds.
QUIET = 2.0  # For how long no event must have been logged.
LONGEST_DELAY = 60.0  # After that, it is done however busy the daemon is.
PAUSE_BETWEEN_STEPS = 0.001

logger = logging.getLogger(__name__)


class Upkeep:
    """Runs once after each burst of requests, so that an idle daemon never wakes for it."""

    def __init__(self, operations: Operations) -> None:
        self._operations = operations
        self._task: asyncio.Task[None] | None = None

    def schedule(self) -> None:
        if self._task is None:
            self._task = asyncio.create_task(self._run())

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(self) -> None:
        operations = self._operations
        try:
            await self._wait_for_quiet()
            if operations.lifetime.stop_if_outdated():
                return
            with operations.lifetime.stopping_on_damage():
                await operations.spool.drain()
                # The first write after a checkpoint waits for the disk. That must be the summaries', and no hook's.
                if operations.summaries.position < operations.engine.log.position:
                    operations.engine.log.checkpoint()
                while await operations.summarise_a_step():
                    await asyncio.sleep(PAUSE_BETWEEN_STEPS)
        except Exception:
            logger.exception("Upkeep failed.")
        finally:
            self._task = None

    async def _wait_for_quiet(self) -> None:
        log = self._operations.engine.log
        deadline = time.monotonic() + LONGEST_DELAY
        while time.monotonic() < deadline:
            position = log.position
            await asyncio.sleep(QUIET)
            if log.position == position:
                return
