"""The lock whose holder is the log's one writer."""

import contextlib
import fcntl
import os

from supervisor.files.places import Places

HANDED_OVER = "SUPERVISOR_LOCK_FD"


def take_lock(places: Places) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process has it."""
    places.create()
    descriptor = handed_over(places) or os.open(places.lock, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    os.set_inheritable(descriptor, False)
    os.ftruncate(descriptor, 0)  # The pid of an earlier holder.
    return descriptor


def handed_over(places: Places) -> int | None:
    """Whoever starts the daemon wins the lock first and passes it on, so that a race starts just one."""
    with contextlib.suppress(ValueError, OSError):
        descriptor = int(os.environ.pop(HANDED_OVER, ""))
        if os.path.samestat(os.fstat(descriptor), places.lock.stat()):
            return descriptor
    return None
