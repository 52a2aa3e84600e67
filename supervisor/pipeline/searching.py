"""Answering a hook's deferred searches in a thread, while the event loop goes on."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from supervisor.observe.searches import CPU_SECONDS, DeferredSearches
from supervisor.pipeline.deadline import Deadline

MAX_AT_ONCE = 16

_threads = ThreadPoolExecutor(MAX_AT_ONCE)  # Of its own, since the loop's may all be probing facts.


async def answer_pending(searches: DeferredSearches, deadline: Deadline, cpu_seconds: float = CPU_SECONDS) -> None:
    """Answer as many of the pending searches as the deadline allows."""
    questions, searches.pending = searches.pending, []
    seconds = deadline.seconds_left()
    until = time.monotonic() + seconds
    answering = asyncio.get_running_loop().run_in_executor(_threads, searches.answer, questions, cpu_seconds, until)
    await asyncio.wait([answering], timeout=seconds)
