"""Taking a look in the worker, so that a failure comes back as one of the few obstacles that the log tells apart."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from supervisor.events import LookFailed, Obstacle, Sought
from supervisor.observe.files import require_listable
from supervisor.observe.git_process import GitError, GitTimeout
from supervisor.observe.worker import Worker, WorkerError
from supervisor.text.wording import one_line

_MAX_DETAIL = 200

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Obstructed(Exception):
    """A look at a place could not be finished."""

    def __init__(self, place: str, obstacle: Obstacle, detail: str = "") -> None:
        super().__init__(place, obstacle, detail)
        self.place = place
        self.obstacle = obstacle
        self.detail = detail

    def as_event(self, sought: Sought) -> LookFailed:
        detail = one_line(self.detail, _MAX_DETAIL)
        return LookFailed(sought=sought, place=self.place, obstacle=self.obstacle, detail=detail)


async def look_at(
    worker: Worker, place: str, look: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Have the worker call a module-level function that looks at a place. Raises Obstructed."""
    try:
        outcome = await worker.run(_attempt, place, partial(look, *args, **kwargs))
    except WorkerError as error:
        raise Obstructed(place, "fault", str(error)) from error
    if isinstance(outcome, Obstructed):
        raise outcome
    return outcome


def _attempt(place: str, look: Callable[[], Result]) -> Result | Obstructed:
    try:
        return look()
    except Obstructed as obstructed:
        return obstructed
    except PermissionError as error:
        return Obstructed(error.filename or place, "denied")
    except GitTimeout:
        return Obstructed(place, "slow")
    except GitError as error:
        if _is_denied(place):
            return Obstructed(place, "denied")
        return Obstructed(place, "git", error.message)


def _is_denied(folder: str) -> bool:
    """Git has many words for this. Under macOS's privacy protection, only a real try tells."""
    try:
        require_listable(folder)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
