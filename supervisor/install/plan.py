"""What `install` and `uninstall` would change. Everything is read and checked before anything is written."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from supervisor.clients.base import Client
from supervisor.events import Installed
from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import Drafts, FileChange
from supervisor.files.places import SHIM_LINK, Places
from supervisor.harness.drift import hook_lines_in
from supervisor.install import lifecycle, managers
from supervisor.install.changes import Backups, Change, carry_out, check_writable, file_changes, link_changes
from supervisor.install.facets import FacetPlan, layers_for, plan_facets
from supervisor.install.shim import find_shim, hook_line


@dataclass(frozen=True)
class Wishes:
    hooks: bool = True
    service: bool = True
    status_line: bool = False
    facets: bool = False
    source: Path | None = None
    give_up: Path | None = None


@dataclass
class Plan:
    places: Places
    link: list[Change] = field(default_factory=list)
    settings: list[FileChange] = field(default_factory=list)
    manager: managers.Manager | None = None
    units: list[Change] = field(default_factory=list)
    facets: dict[str, FacetPlan] = field(default_factory=dict)  # By client, as is the next.
    hook_lines: dict[str, dict[str, int]] = field(default_factory=dict)

    @classmethod
    def to_install(cls, places: Places, clients: Sequence[Client], wishes: Wishes) -> "Plan":
        plan = cls(places, link_changes(Path.home() / SHIM_LINK, find_shim().parent))
        for client in clients:
            drafts = Drafts()
            if wishes.facets:
                layers = layers_for(places, client, wishes.source)
                plan.facets[client.name] = plan_facets(client, layers, drafts, wishes.give_up)
            if wishes.hooks:
                client.wire(
                    drafts, hook_line(client), hook_line(client, "--status-line") if wishes.status_line else None
                )
                counts = {str(path): hook_lines_in(draft.after) for path, draft in drafts.by_path.items()}
                plan.hook_lines[client.name] = {path: count for path, count in counts.items() if count}
            plan.settings += drafts.changes
        if wishes.service and (manager := managers.available(places)):
            plan.manager = manager
            plan.units = [change for path, unit in manager.units().items() for change in file_changes(path, unit)]
        return plan

    @classmethod
    def to_uninstall(cls, places: Places, clients: Sequence[Client], wholly: bool) -> "Plan":
        plan, backups = cls(places), Backups(places)
        for client in clients:
            drafts = Drafts()
            client.wire(drafts, None)
            plan.facets[client.name], plan.hook_lines[client.name] = plan_facets(client, None, drafts), {}
            plan.settings += map(backups.undoing, drafts.changes)
        if wholly:
            plan.link = link_changes(Path.home() / SHIM_LINK, None)
            for manager in (kind(places) for kind in managers.MANAGERS):
                if units := [change for path in manager.units() for change in file_changes(path, None)]:
                    plan.manager, plan.units = manager, units
        return plan

    @property
    def copies(self) -> list[FileChange]:
        return [change for each in self.facets.values() for change in (*each.files, *each.stamp_change)]

    @property
    def changes(self) -> list[Change]:
        # Settings may name a file, so it is there before them, and goes after them.
        written = [change for each in self.facets.values() for change in each.files if change.after is not None]
        return [
            *self.link,
            *self.units,
            *written,
            *self.settings,
            *(each for each in self.copies if each not in written),
        ]

    def write(self) -> list[Path]:
        """Returns the backups that it made."""
        changes = self.changes
        for change in changes:
            check_writable(change)
        self.places.create()
        backups = Backups(self.places)
        kept = [backups.keep(change) for change in self.settings]
        for each in (each for each in self.facets.values() if each.new and each.stamp_change):
            write_atomically(each.stamp_path, each.intent.to_bytes())
        for change in changes:
            carry_out(change)
        for each in self.facets.values():
            each.remove_empty_folders()
        return [copy for copy in kept if copy]

    def events(self, earlier: dict[str, Installed]) -> Iterator[Installed]:
        """What to log once it is carried out. The part that this plan left alone stays as it was."""
        for client in self.hook_lines | self.facets:
            event = earlier.get(client) or Installed(client=client)
            if client in self.hook_lines:
                event = event.model_copy(update={"hook_lines": tuple(self.hook_lines[client].items())})
            if plan := self.facets.get(client):
                folders = filter(None, [plan.new.source, str(self.places.private)]) if plan.new else ()
                sources = tuple(os.path.realpath(folder) for folder in folders if os.path.isdir(folder))
                copies = plan.copies | (
                    {os.path.realpath(plan.stamp_path): "the facets themselves"} if plan.new else {}
                )
                stamp = str(plan.stamp_path) if plan.new else ""
                event = event.model_copy(update={"stamp": stamp, "sources": sources, "copies": tuple(copies.items())})
            if event != earlier.get(client, Installed(client=client)):
                yield event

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
