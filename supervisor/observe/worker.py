"""A process for slow observations, so that they hold neither the daemon's event loop nor its interpreter lock.

It reads pickled jobs on stdin and writes their results on stdout. It ends when the daemon does, however that happens.
`worker_process.py` is the daemon's side of it. The worker needs no event loop, and saves its memory by loading none.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, Protocol, TypeVar

MAX_THREADS = 128  # They are started as they are needed.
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


def frame(message: object) -> bytes:
    """A job or a result as it goes through the pipe."""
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
            message = frame((number, job(), ""))
        except Exception as error:
            message = frame((number, None, repr(error)))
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
