"""Starting and stopping the daemon, through its service manager where it has one."""

from supervisor import __version__
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.install import managers


def start(places: Places) -> control.Status:
    """A daemon of another version is replaced."""
    running = control.status(places)
    if running and running.version == __version__:
        return running
    if running:
        stop(places)
    places.create()
    places.stopped.unlink(missing_ok=True)
    if manager := managers.in_charge(places):
        manager.start()
    return control.start(places, may_spawn=manager is None)


def stop(places: Places) -> bool:
    """Whether it was running. Shims do not start it again."""
    places.create()
    places.stopped.touch(mode=0o600)
    if manager := managers.in_charge(places):
        was_running = control.status(places) is not None
        manager.stop()
        return control.stop(places) or was_running
    return control.stop(places)
