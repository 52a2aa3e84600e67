"""The daemon's side of its worker: starting it, and handing it jobs.

Each job runs in a thread, and belongs to a **lane**: that of the work tree which is its first argument, or else that of
its function. Only a few jobs of a lane run at once, so a project whose git hangs delays nothing but its own.
"""

import asyncio
import contextlib
import itertools
import pickle
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from supervisor.observe import worker
from supervisor.observe.worker import LENGTH_BYTES, Arguments, Result, WorkerError, frame

JOBS_PER_LANE = 4
JOB_DEADLINE = 120.0  # Seconds. A thread cannot be ended, so after that the whole process is.


class _RunningJob(NamedTuple):
    result: asyncio.Future[Any]
    lane: asyncio.Semaphore
    deadline: asyncio.TimerHandle


class WorkerProcess:
    """The daemon's handle on its worker. The process is started when it is needed, and again if it has ended."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._running: dict[int, _RunningJob] = {}  # By the job's number.
        self._lanes: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()  # Those that have a job.
        self._job_numbers = itertools.count()
        self._starting = asyncio.Lock()

    async def start(self) -> asyncio.subprocess.Process:
        async with self._starting:
            if self._process is None:
                command = (sys.executable, "-P", "-m", worker.__name__)
                self._process = await asyncio.create_subprocess_exec(
                    *command, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE
                )
                self._listener = asyncio.create_task(self._listen(self._process))
            return self._process

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        number = next(self._job_numbers)
        message = frame((number, partial(function, *args, **kwargs)))
        # A job waits for its turn on this side, so that it is never begun if its caller gives up meanwhile.
        lane = self._lanes.setdefault(_lane_of(function, args), asyncio.Semaphore(JOBS_PER_LANE))
        await lane.acquire()
        try:
            process = await self.start()
        except BaseException:
            lane.release()
            raise
        assert process.stdin
        loop = asyncio.get_running_loop()
        result: asyncio.Future[Result] = loop.create_future()
        self._running[number] = _RunningJob(result, lane, deadline=loop.call_later(JOB_DEADLINE, self._kill))
        process.stdin.write(message)
        return await result

    async def close(self) -> None:
        if self._process and self._listener:
            self._kill()
            await self._listener

    def _kill(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                number, result, error = pickle.loads(await process.stdout.readexactly(length))
                self._finish(number, result, error)
        self._process = None
        for number in list(self._running):
            self._finish(number, result=None, error="the worker process ended")
        await process.wait()

    def _finish(self, number: int, result: object, error: str) -> None:
        job = self._running.pop(number)
        job.deadline.cancel()
        job.lane.release()
        if job.result.done():  # Its caller gave up at a deadline.
            return
        if error:
            job.result.set_exception(WorkerError(error))
        else:
            job.result.set_result(result)


def _lane_of(function: Callable[..., object], args: tuple[object, ...]) -> str:
    if args and isinstance(args[0], str):
        return args[0]
    return function.__qualname__
