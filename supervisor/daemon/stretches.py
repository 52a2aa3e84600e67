"""Running a coroutine by hand, one stretch at a time. A stretch is what it does between two waits."""

from collections.abc import Callable, Coroutine, Generator
from types import coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")
# It is given the coroutine's `send` or `throw` and their argument, and returns what the coroutine then waits for.
RunStretch = Callable[[Callable[[Any], Any], Any], object]


def _just_run(resume: Callable[[Any], Any], value: object) -> object:
    return resume(value)


@coroutine
def carried_on(
    work: Coroutine[Any, Any, Result], awaited: object, run_stretch: RunStretch = _just_run
) -> Generator[Any, Any, Result]:
    """Await this for the rest of a coroutine whose first stretch has ended in a wait for `awaited`."""
    resume: Callable[[Any], Any]
    while True:
        try:
            value = yield awaited
            resume = work.send
        except BaseException as error:  # Such as a cancellation, which is for the work to deal with.
            value = error
            resume = work.throw
        try:
            awaited = run_stretch(resume, value)
        except StopIteration as end:
            result: Result = end.value
            return result
