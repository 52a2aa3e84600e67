"""Has launchd or systemd run the daemon as a service. With neither, the shim starts the daemon when it is needed."""

import shutil
from pathlib import Path
from typing import Protocol

from supervisor.files.places import Places
from supervisor.install.launchd import Launchd
from supervisor.install.systemd import Systemd
from supervisor.install.units import InstalledService, try_to_run


class ServiceManager(Protocol):
    """The system's own way to keep a user's daemon running."""

    title: str
    probe_command: tuple[str, ...]  # It succeeds if the manager runs for this user.

    def units(self) -> dict[Path, bytes]:
        """The files that define our service, with the content that they should have."""

    def installed(self) -> InstalledService | None:
        """Read the units that are on disk, whichever version wrote them. None if there are none that can be read."""

    def enable(self) -> None:
        """Start the service, now and at each login. Its units must be in place. Raises UserError."""

    def disable(self) -> None:
        """Stop the service and unregister it, if that can be done."""

    def forget(self) -> None:
        """Tell the manager that the units are gone."""

    def start(self) -> None:
        """Start the service. Raises UserError."""

    def stop(self) -> None:
        """Stop the service, if it is running."""


def all_managers(places: Places) -> list[ServiceManager]:
    """Every manager that we support, whether this system has it or not."""
    return [Launchd(places), Systemd(places)]


def available_manager(places: Places) -> ServiceManager | None:
    """The manager that runs on this system, if any."""
    for manager in all_managers(places):
        program = manager.probe_command[0]
        if shutil.which(program) and try_to_run(*manager.probe_command):
            return manager
    return None


def manager_of_state(places: Places) -> ServiceManager | None:
    """The running manager whose service uses this state folder, and so would undo a stop that went around it."""
    for manager in all_managers(places):
        service = manager.installed()
        if service and service.serves(places) and try_to_run(*manager.probe_command):
            return manager
    return None


def manager_in_charge(places: Places) -> ServiceManager | None:
    """The running manager whose service is this very supervisor, and not one with another state folder or Python."""
    manager = manager_of_state(places)
    if manager and (service := manager.installed()) and service.runs_this_program():
        return manager
    return None
