"""Starts and stops the daemon, through its service manager if it has one."""

import time

from supervisor import __version__
from supervisor.daemon import control
from supervisor.daemon.lock import daemon_pid, is_held, named_pid
from supervisor.daemon.protocol import DaemonStatus
from supervisor.files.places import Places
from supervisor.install import managers
from supervisor.text.errors import UserError


def start(places: Places) -> DaemonStatus:
    """Make sure that a daemon of this version runs, and return its status. One of another version is replaced."""
    running = control.status(places)
    if running and running.version == __version__:
        return running
    if running:
        stop(places)
    places.create()
    places.stopped.unlink(missing_ok=True)
    return control.start(places, may_spawn=not _start_service(places))


def _start_service(places: Places) -> bool:
    """Have the manager start the daemon, and return whether it has agreed to."""
    manager = managers.manager_in_charge(places)
    if not manager:
        return False
    # A service that meets a command with the lock gives way, and launchd would not try again.
    deadline = time.monotonic() + control.LOCK_TIMEOUT
    while is_held(places) and named_pid(places) is None and time.monotonic() < deadline:
        time.sleep(control.POLL_INTERVAL)
    try:
        manager.start()
    except UserError:  # The next hook would start a daemon without it, too.
        return False
    return True


def stop(places: Places) -> bool:
    """Stop the daemon so that no shim starts it again, and return whether it was running."""
    if control.is_out_of_reach(places):
        raise control.OutOfReach
    places.create()
    places.stopped.touch(mode=0o600)
    was_running = daemon_pid(places) is not None
    if manager := managers.manager_of_state(places):
        manager.stop()
    # A daemon that the manager did not start is still running, and so is one that hangs.
    stopped_directly = control.stop(places)
    places.stopped.touch(mode=0o600)  # A service that was just starting has taken it away.
    return was_running or stopped_directly
