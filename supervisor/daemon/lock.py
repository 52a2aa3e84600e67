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


def is_held(places: Places) -> bool:
    """Whether a process has the lock. This writes nothing, so it works inside a client's sandbox. Raises OSError."""
    try:
        with places.lock.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def named_pid(places: Places) -> int | None:
    """The pid that the last daemon wrote into the lock, or None if a command has taken the lock since."""
    with contextlib.suppress(FileNotFoundError, ValueError):
        return int(places.lock.read_bytes())
    return None


def daemon_pid(places: Places) -> int | None:
    """The pid of the daemon that has the lock, if one has. It may be starting, or hung."""
    if is_held(places):
        return named_pid(places)
    return None


def _inherited_descriptor(places: Places) -> int | None:
    with contextlib.suppress(ValueError, OSError):
        descriptor = int(os.environ.pop(INHERITED_LOCK, ""))
        if os.path.samestat(os.fstat(descriptor), places.lock.stat()):
            return descriptor
    return None
