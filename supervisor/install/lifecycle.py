"""Starts and stops the daemon, through its service manager if it has one."""

from supervisor import __version__
from supervisor.daemon import control
from supervisor.daemon.protocol import DaemonStatus
from supervisor.files.places import Places
from supervisor.install import managers


def start(places: Places) -> DaemonStatus:
    """Make sure that a daemon of this version runs, and return its status. One of another version is replaced."""
    running = control.status(places)
    if running and running.version == __version__:
        return running
    if running:
        stop(places)
    places.create()
    places.stopped.unlink(missing_ok=True)
    manager = managers.manager_in_charge(places)
    if manager:
        manager.start()
    return control.start(places, may_spawn=manager is None)


def stop(places: Places) -> bool:
    """Stop the daemon so that no shim starts it again, and return whether it was running."""
    places.create()
    places.stopped.touch(mode=0o600)
    manager = managers.manager_in_charge(places)
    if not manager:
        return control.stop(places)
    was_running = control.status(places) is not None
    manager.stop()
    # A daemon that the manager did not start is still running.
    stopped_directly = control.stop(places)
    return was_running or stopped_directly
