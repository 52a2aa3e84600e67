"""A process for slow observations, so that they hold neither the daemon's event loop nor its interpreter lock.

It reads pickled jobs on stdin and writes their results on stdout. It ends when the daemon does, however that happens.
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
from typing import Any, ParamSpec, Protocol, TypeVar

THREADS = 4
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


class WorkerProcess:
    """The daemon's handle on its worker. The process is started when it is needed, and again if it has ended."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._waiting: dict[int, asyncio.Future[Any]] = {}  # By the job's number.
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
        process = await self.start()
        assert process.stdin
        number = next(self._job_numbers)
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting[number] = future
        process.stdin.write(_frame((number, partial(function, *args, **kwargs))))
        return await future

    async def close(self) -> None:
        if self._process and self._listener:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
            await self._listener

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                number, result, error = pickle.loads(await process.stdout.readexactly(length))
                self._finish(number, result, error)
        self._process = None
        for number in list(self._waiting):
            self._finish(number, result=None, error="the worker process ended")
        await process.wait()

    def _finish(self, number: int, result: object, error: str) -> None:
        future = self._waiting.pop(number)
        if future.done():  # Its caller gave up at a deadline.
            return
        if error:
            future.set_exception(WorkerError(error))
        else:
            future.set_result(result)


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
    writing = threading.Lock()

    def work(number: int, job: Callable[[], object]) -> None:
        try:
            message = _frame((number, job(), ""))
        except Exception as error:
            message = _frame((number, None, repr(error)))
        with writing:
            sys.stdout.buffer.write(message)
            sys.stdout.buffer.flush()

    pool = ThreadPoolExecutor(THREADS)
    while header := sys.stdin.buffer.read(LENGTH_BYTES):
        number, job = pickle.loads(sys.stdin.buffer.read(int.from_bytes(header)))
        pool.submit(work, number, job)
    os._exit(0)  # An ordinary exit would wait for the jobs under way.


if __name__ == "__main__":
    _serve()
