"""Breaking off a hook that holds the event loop, since every other session waits for as long as it does.

Nothing in a hook should take long, so this only ever meets a fault of ours, or a file system that hangs. A timer runs
during each stretch between two of the hook's waits. Its signal raises `LoopHeld` wherever the code then is. Native code
may never look at signals, so a second timer ends the whole process: the next hook then starts a new one.
"""

import signal
import time
from collections.abc import Callable, Coroutine
from types import FrameType
from typing import Any, TypeVar

from supervisor.daemon.stretches import carried_on

TICK = 0.25  # Seconds.
MAX_CPU_SECONDS = 1.25  # After the first tick. The shims that are waiting give up after three seconds.
MAX_TICKS = 20  # For a call that blocks. They are counted, since the clock goes on while the machine sleeps.
FATAL_CPU_SECONDS = 15.0

Result = TypeVar("Result")


class LoopHeld(BaseException):
    """A hook has held the loop for too long. It is no `Exception`, so that no handler for a gate's faults takes it."""


class Watchdog:
    """Owns the process's timers. Make it in the main thread."""

    def __init__(self) -> None:
        self._ticks: int | None = None  # None while nothing is watched.
        self._cpu_at_first_tick = 0.0
        signal.signal(signal.SIGALRM, self._on_tick)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)

    async def watch(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Await this in place of `work`. Raises LoopHeld."""
        try:
            awaited = self._timed(work.send, None)
        except StopIteration as end:
            result: Result = end.value
            return result
        return await carried_on(work, awaited, self._timed)

    def _timed(self, resume: Callable[[Any], Any], value: object) -> object:
        self._ticks = 0
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        signal.setitimer(signal.ITIMER_VIRTUAL, FATAL_CPU_SECONDS)
        try:
            return resume(value)
        finally:
            self._ticks = None
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _on_tick(self, number: int, frame: FrameType | None) -> None:
        if self._ticks is None:
            return
        if self._ticks == 0:
            self._cpu_at_first_tick = time.thread_time()
        self._ticks += 1
        if self._ticks >= MAX_TICKS or time.thread_time() - self._cpu_at_first_tick >= MAX_CPU_SECONDS:
            self._ticks = 0  # What cleans up after the exception has its own time.
            raise LoopHeld
