"""Letting only one run of checks at a time into a work tree, since two would share its caches, ports and databases."""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator

# Names the work tree in a check's environment, so that one which calls `supervisor check` does not wait for itself.
UNDER_WAY = "SUPERVISOR_CHECKING"

_POLL_SECONDS = 0.05


class TreeBusy(Exception):
    """Another run had the tree for as long as we could wait."""


@contextlib.contextmanager
def tree_lock(tree: str, *, seconds: float, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Wait up to `seconds` for the tree, or raise TreeBusy. `on_wait` is called once if there is a wait.

    The lock is on the folder itself. So it needs no file, holds across a sandbox, and ends with its process.
    """
    descriptor = os.open(tree, os.O_RDONLY)
    try:
        deadline = time.monotonic() + seconds
        if _is_taken(descriptor):
            on_wait()
            while _is_taken(descriptor):
                if time.monotonic() >= deadline:
                    raise TreeBusy
                time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _is_taken(descriptor: int) -> bool:
    """Take the lock, unless someone else has it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:  # NFS locks no folders. To go without is better than to run no check.
        return False
    return False
