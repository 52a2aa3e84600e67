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
def tree_lock(
    tree: str, *, may_wait: Callable[[], bool] = lambda: True, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Wait for the tree for as long as `may_wait` says so, or raise TreeBusy. `on_wait` is called once, if at all.

    The lock is on the folder itself. So it needs no file, holds across a sandbox, and ends with its process.
    """
    descriptor = os.open(tree, os.O_RDONLY)
    try:
        if _is_taken(descriptor):
            on_wait()
            while _is_taken(descriptor):
                if not may_wait():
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
