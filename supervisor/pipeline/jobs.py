"""Work that goes on after a reply, on the event loop."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

logger = logging.getLogger(__name__)


class _JobKey(NamedTuple):
    kind: str  # Such as "scan".
    target: str  # A session or a project.


class Jobs:
    """Runs at most one job of a kind for each target at a time. A job that fails is logged, and harms no other."""

    def __init__(self) -> None:
        self._tasks: dict[_JobKey, asyncio.Task[None]] = {}

    def start(self, kind: str, target: str, work: Callable[[], Coroutine[Any, Any, None]]) -> asyncio.Task[None]:
        """Start a job, or return the one of that kind and target that is under way."""
        task = self.under_way(kind, target)
        if task is None:
            key = _JobKey(kind, target)
            task = asyncio.create_task(work())
            task.add_done_callback(partial(self._forget, key))
            self._tasks[key] = task
        return task

    def under_way(self, kind: str, target: str) -> asyncio.Task[None] | None:
        task = self._tasks.get(_JobKey(kind, target))
        if task is None or task.done():
            return None
        return task

    async def wait_for(self, *kinds: str) -> None:
        """Wait until no job of these kinds is left, including those that they start."""
        while pending := [task for key, task in self._tasks.items() if key.kind in kinds and not task.done()]:
            await asyncio.wait(pending)

    def cancel_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _forget(self, key: _JobKey, task: asyncio.Task[None]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
        if not task.cancelled() and task.exception():
            logger.warning("The %s of %s failed: %r", key.kind, key.target, task.exception())
