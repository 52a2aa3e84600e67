"""The first thing that a daemon does: claiming the lock, or giving way to whoever has it.

This comes before the slow imports. So a daemon that loses costs little, and the lock names the one that wins at once.
"""

import contextlib
import os
import signal
import socket
import time
from typing import NamedTuple

from supervisor.daemon import control
from supervisor.daemon.lock import INHERITED_LOCK, named_pid, take_lock
from supervisor.daemon.server import inherited_socket
from supervisor.files.places import SERVICE_NAME, Places
from supervisor.text.errors import UserError

# In seconds.
LOCK_TIMEOUT = 10.0
LOCK_POLL_INTERVAL = 0.05
RIVAL_TIMEOUT = 1.0  # For another daemon to answer.


class LockLost(UserError):
    """Another daemon has the lock, or a command that will not be done soon."""


class Claim(NamedTuple):
    """What makes this process the daemon."""

    lock: int
    socket: socket.socket | None  # The listening socket, if systemd passed one on.


def is_run_by_manager() -> bool:
    """Whether a service manager started this very process, and so would start it again after a failure."""
    # Our launch agent sets the first. One that an earlier version wrote has only the second, which launchd sets itself.
    if SERVICE_NAME in (os.environ.get("SUPERVISOR_SERVICE"), os.environ.get("XPC_SERVICE_NAME")):
        return True
    return str(os.getpid()) in (os.environ.get("SYSTEMD_EXEC_PID"), os.environ.get("LISTEN_PID"))


def claim(places: Places) -> Claim:
    """Take the lock and put our pid into it. Raises LockLost."""
    inherited = inherited_socket()
    is_spawned = INHERITED_LOCK in os.environ
    lock = _wait_for_lock(places, has_socket=inherited is not None)
    if not is_spawned:  # Whoever spawned us saw no such marker, so one that is there now is a new `stop`.
        places.stopped.unlink(missing_ok=True)
    places.starting.touch(mode=0o600)
    os.pwrite(lock, b"%d\n" % os.getpid(), 0)
    return Claim(lock, inherited)


def _wait_for_lock(places: Places, *, has_socket: bool) -> int:
    """A command may hold the lock for a moment. Another daemon holds it for good."""
    deadline = time.monotonic() + LOCK_TIMEOUT
    while (lock := take_lock(places)) is None:
        if rival := _answering_pid(places):
            raise LockLost(f"The daemon is running already, as pid {rival}. `supervisor stop` ends it.")
        if has_socket:
            # Every hook now waits at our socket, so we must not give way.
            _end_cut_off_daemon(places)
        elif time.monotonic() > deadline:
            raise LockLost(f"{places.lock} is held. `supervisor stop` ends it.")
        time.sleep(LOCK_POLL_INTERVAL)
    return lock


def _answering_pid(places: Places) -> int | None:
    try:
        return control.ask_status(places, RIVAL_TIMEOUT).pid
    except (control.DaemonDown, control.DaemonSilent):
        return None


def _end_cut_off_daemon(places: Places) -> None:
    """End a daemon that a hook started earlier. systemd has put its socket in the place of that one's."""
    pid = named_pid(places)
    if pid is None:
        return
    with contextlib.suppress(OSError):
        # The lock may still name a daemon of before a restart, whose pid is another program's by now.
        if os.path.samefile(f"/proc/{pid}/cwd", places.state):
            os.kill(pid, signal.SIGTERM)
