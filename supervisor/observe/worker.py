"""A process for slow observations, so that they hold neither the daemon's event loop nor its interpreter lock.

It reads pickled jobs on stdin and writes their results on stdout. It ends when the daemon does, however that happens.

Each job runs in a thread, and belongs to a **lane**: that of the work tree which is its first argument, or else that of
its function. Only a few jobs of a lane run at once, so a project whose git hangs delays nothing but its own.
"""

import asyncio
import contextlib
import itertools
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar
from weakref import WeakValueDictionary

JOBS_PER_LANE = 4
MAX_THREADS = 128  # They are started as they are needed.
JOB_DEADLINE = 120.0  # Seconds. A thread cannot be ended, so after that the whole process is.
SWITCH_INTERVAL = 0.001  # Seconds for which a job that computes keeps one that only waited for git from going on.
NICENESS = 5
LENGTH_BYTES = 4  # Each message is its length, then a pickle.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class WorkerError(Exception):
    """A job raised an exception, or the worker ended before it was done."""


class Worker(Protocol):
    """Somewhere to run a slow function."""

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Call a module-level function. Raises WorkerError."""

    async def close(self) -> None:
        """End any job that is under way."""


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
                self._process = await asyncio.create_subprocess_exec(
                    sys.executable, "-P", "-m", __name__, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE
                )
                self._listener = asyncio.create_task(self._listen(self._process))
            return self._process

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        number = next(self._job_numbers)
        message = _frame((number, partial(function, *args, **kwargs)))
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


def _frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


def _serve() -> None:
    """The worker's own side: run each job in a thread, until the daemon closes the pipe."""
    from supervisor.observe import fingerprints, project_maps, scans, trees  # noqa: F401  Loaded now, so that the first job is quick.

    os.nice(NICENESS)
    if sys.platform == "linux":  # `git status` runs up to 20 threads, so one core is kept free for decisions.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[1:] or cores)
    sys.setswitchinterval(SWITCH_INTERVAL)
    writing = threading.Lock()

    def work(number: int, job: Callable[[], object]) -> None:
        try:
            message = _frame((number, job(), ""))
        except Exception as error:
            message = _frame((number, None, repr(error)))
        with writing:
            sys.stdout.buffer.write(message)
            sys.stdout.buffer.flush()

    pool = ThreadPoolExecutor(MAX_THREADS)
    while header := sys.stdin.buffer.read(LENGTH_BYTES):
        number, job = pickle.loads(sys.stdin.buffer.read(int.from_bytes(header)))
        pool.submit(work, number, job)
    os._exit(0)  # An ordinary exit would wait for the jobs under way.


if __name__ == "__main__":
    _serve()
