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
from typing import Any, ParamSpec, TypeVar

THREADS = 4
NICENESS = 5
P = ParamSpec("P")
T = TypeVar("T")


class WorkerError(Exception):
    pass


def frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(4) + body


class Worker:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._numbers = itertools.count()
        self._starting = asyncio.Lock()

    async def start(self) -> asyncio.subprocess.Process:
        async with self._starting:
            if self._process is None:
                pipe = asyncio.subprocess.PIPE
                command = (sys.executable, "-P", "-m", __name__)
                self._process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
                self._listener = asyncio.create_task(self._listen(self._process))
            return self._process

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        process = await self.start()
        assert process.stdin
        number = next(self._numbers)
        future = self._waiting[number] = asyncio.get_running_loop().create_future()
        process.stdin.write(frame((number, function, args, kwargs)))
        result: T = await future
        return result

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await process.stdout.readexactly(4))
                self._finish(*pickle.loads(await process.stdout.readexactly(length)))
        self._process = None
        for number in list(self._waiting):
            self._finish(number, None, "the worker process ended")
        await process.wait()

    def _finish(self, number: int, result: object, error: str) -> None:
        future = self._waiting.pop(number)
        if not future.done():
            future.set_exception(WorkerError(error)) if error else future.set_result(result)

    async def close(self) -> None:
        if self._process and self._listener:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
            await self._listener


def serve() -> None:
    from supervisor.observe import scans, trees  # noqa: F401  Loaded now, so that the first job is quick.

    os.nice(NICENESS)
    if sys.platform == "linux":  # `git status` runs up to 20 threads, so one core is kept free for decisions.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[1:] or cores)
    jobs, results, writing = sys.stdin.buffer, sys.stdout.buffer, threading.Lock()

    def work(number: int, function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]) -> None:
        try:
            message = frame((number, function(*args, **kwargs), ""))
        except Exception as error:
            message = frame((number, None, repr(error)))
        with writing:
            results.write(message)
            results.flush()

    pool = ThreadPoolExecutor(THREADS)
    while header := jobs.read(4):
        pool.submit(work, *pickle.loads(jobs.read(int.from_bytes(header))))
    os._exit(0)


if __name__ == "__main__":
    serve()
