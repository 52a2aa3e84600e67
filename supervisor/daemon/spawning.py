"""Starting a daemon from a command, with no service manager, and finding out why one did not start."""

import os
import subprocess
import sys

from supervisor.daemon.lock import INHERITED_LOCK, take_lock
from supervisor.files.places import Places


def spawn(places: Places) -> subprocess.Popen[bytes] | None:
    """Start a daemon and hand it the lock. Return None if somebody else holds that."""
    lock = take_lock(places)
    if lock is None:
        return None
    try:
        places.starting.touch(mode=0o600)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "supervisor", "daemon"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {INHERITED_LOCK: str(lock)},
            pass_fds=[lock],
            start_new_session=True,
        )
    finally:
        os.close(lock)


def last_log_line(places: Places) -> str:
    try:
        last_line = places.daemon_log.read_text(errors="replace").splitlines()[-1]
    except (OSError, IndexError):
        return "Run `supervisor daemon` to see why."
    return f"{places.daemon_log} ends: {last_line}"
