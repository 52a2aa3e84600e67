"""What `install` and `uninstall` would change. Everything is read and checked before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from supervisor.clients.base import Client, FileChange
from supervisor.install import lifecycle, managers
from supervisor.install.changes import Backups, Change, carry_out, check_writable, file_changes, link_changes
from supervisor.install.shim import find_shim, hook_line
from supervisor.places import SHIM_LINK, Places


@dataclass
class Plan:
    places: Places
    link: list[Change]
    settings: list[FileChange]
    manager: managers.Manager | None = None
    units: list[Change] = field(default_factory=list)

    @classmethod
    def to_install(cls, places: Places, clients: Sequence[Client], service: bool, status_line: bool) -> "Plan":
        settings = [
            change
            for client in clients
            for change in client.wire(hook_line(client), hook_line(client, "--status-line") if status_line else None)
        ]
        plan = cls(places, link_changes(Path.home() / SHIM_LINK, find_shim().parent), settings)
        if service and (manager := managers.available(places)):
            plan.manager = manager
            plan.units = [change for path, unit in manager.units().items() for change in file_changes(path, unit)]
        return plan

    @classmethod
    def to_uninstall(cls, places: Places, clients: Sequence[Client], wholly: bool) -> "Plan":
        backups = Backups(places)
        plan = cls(places, [], [backups.undoing(change) for client in clients for change in client.wire(None)])
        if wholly:
            plan.link = link_changes(Path.home() / SHIM_LINK, None)
            for manager in (kind(places) for kind in managers.MANAGERS):
                if units := [change for path in manager.units() for change in file_changes(path, None)]:
                    plan.manager, plan.units = manager, units
        return plan

    @property
    def changes(self) -> list[Change]:
        return [*self.link, *self.units, *self.settings]

    def write(self) -> list[Path]:
        """Returns the backups that it made."""
        for change in self.changes:
            check_writable(change)
        self.places.create()
        backups = Backups(self.places)
        copies = [backups.keep(change) for change in self.settings]
        for change in self.changes:
            carry_out(change)
        return [copy for copy in copies if copy]

    def install(self) -> list[Path]:
        copies = self.write()
        if self.units or self.link:  # One that runs already is another copy's, or not the manager's.
            lifecycle.stop(self.places)
        if self.manager:
            self.manager.enable()
        lifecycle.start(self.places)
        return copies

    def uninstall(self) -> list[Path]:
        if self.manager:
            self.manager.disable()
        copies = self.write()
        if self.link or self.units:
            lifecycle.stop(self.places)
        return copies
