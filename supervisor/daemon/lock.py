"""The lock whose holder is the log's one writer."""

import contextlib
import fcntl
import os

from supervisor.files.places import Places

# Whoever starts the daemon wins the lock first, and passes its descriptor on in this variable. So of several that race
# to start it, only one does.
INHERITED_LOCK = "SUPERVISOR_LOCK_FD"


def take_lock(places: Places) -> int | None:
    """Return a descriptor that holds the lock until it is closed, or None if another process has it."""
    places.create()
    descriptor = _inherited_descriptor(places) or os.open(places.lock, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    os.set_inheritable(descriptor, False)
    os.ftruncate(descriptor, 0)  # It may hold the pid of an earlier daemon.
    return descriptor


def _inherited_descriptor(places: Places) -> int | None:
    with contextlib.suppress(ValueError, OSError):
        descriptor = int(os.environ.pop(INHERITED_LOCK, ""))
        if os.path.samestat(os.fstat(descriptor), places.lock.stat()):
            return descriptor
    return None
