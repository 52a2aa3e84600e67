"""What `install` and `uninstall` would change. Everything is read and checked before anything is written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from supervisor.clients.adapter import Adapter
from supervisor.events import Installed
from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import Drafts, FileChange
from supervisor.files.places import SHIM_LINK, Places, plugin_environment
from supervisor.harness.drift import count_hook_lines
from supervisor.install import lifecycle, managers
from supervisor.install.backups import Backups
from supervisor.install.changes import PlannedChange, carry_out, check_writable, file_changes, link_changes
from supervisor.install.facets import FacetPlan, layers_for, plan_facet_install, plan_facet_removal
from supervisor.install.shim import find_shim, hook_line
from supervisor.text.errors import Faults, UserError


@dataclass(frozen=True)
class InstallOptions:
    """What the user wants an install to set up."""

    hooks: bool = True
    service: bool = True
    status_line: bool = False
    facets: bool = False
    source: Path | None = None  # The folder of sources. By default, that of the last install.
    overwrite: Path | None = None  # An edited copy that may be replaced.


@dataclass
class Plan:
    """All the changes of one install or uninstall, ready to be shown or made."""

    places: Places
    is_removal: bool = False
    link: list[PlannedChange] = field(default_factory=list)  # To the link that leads to the shim.
    settings: list[FileChange] = field(default_factory=list)  # To the clients' settings.
    manager: managers.ServiceManager | None = None
    units: list[PlannedChange] = field(default_factory=list)  # To that manager's files.
    facets: dict[str, FacetPlan] = field(default_factory=dict)  # By client.
    no_sources: dict[Path, list[str]] = field(default_factory=dict)  # What each layer holds that is not installed.
    hook_lines: dict[str, dict[str, int]] = field(default_factory=dict)  # By client, how many each file will have.
    titles: dict[Path, str] = field(default_factory=dict)  # Of the client that each file of settings belongs to.
    contents: dict[Path, list[str]] = field(default_factory=dict)  # What of ours changes in each, such as "hooks".
    without_status_line: list[Adapter] = field(default_factory=list)  # Newly connected clients that could show ours,
    with_own_status_line: list[Adapter] = field(default_factory=list)  # and those in which the user has their own.

    @classmethod
    def to_install(cls, places: Places, clients: Sequence[Adapter], options: InstallOptions) -> Self:
        plan = cls(places)
        if plugin_environment():  # Nothing may lead to it, since Claude Code deletes it.
            options = replace(options, hooks=False, service=False)
        else:
            plan.link = link_changes(Path.home() / SHIM_LINK, target=find_shim().parent)
        faults = Faults()
        for client in clients:
            with faults.caught():
                plan._add_client(client, options)
        faults.raise_any()
        if options.service:
            plan._add_service()
        return plan

    @classmethod
    def to_uninstall(cls, places: Places, clients: Sequence[Adapter], *, wholly: bool) -> Self:
        """Plan to take what is ours out of these clients. With `wholly`, the shim's link and the service go too."""
        plan = cls(places, is_removal=True)
        backups = Backups(places)
        for client in clients:
            plan._remove_client(client, backups)
        if wholly:
            plan.link = link_changes(Path.home() / SHIM_LINK, target=None)
            plan._remove_service()
        return plan

    def _add_client(self, client: Adapter, options: InstallOptions) -> None:
        drafts = Drafts()  # The facets' settings and the hook lines may go into the same file.
        if options.facets:
            layers = layers_for(self.places, client, options.source)
            with self._noting("harness settings", client, drafts):
                self.facets[client.name] = plan_facet_install(client, layers, drafts, overwrite=options.overwrite)
            self.no_sources.update({layer.folder: layer.skipped for layer in layers.each if layer.skipped})
        if options.hooks:
            with self._noting("hooks", client, drafts):
                client.wire(drafts, hook_line(client))
            if options.status_line:
                with self._noting("status line", client, drafts):
                    _wire_status_line(client, drafts)
            elif not any(count_hook_lines(draft.before) for draft in drafts.by_path.values()):
                self._try_status_line(client)
            counts = {str(path): count_hook_lines(draft.after) for path, draft in drafts.by_path.items()}
            self.hook_lines[client.name] = {path: count for path, count in counts.items() if count}
        self.settings += drafts.changes

    def _remove_client(self, client: Adapter, backups: Backups) -> None:
        drafts = Drafts()
        with self._noting("hooks", client, drafts):
            client.wire(drafts, None)
        self.hook_lines[client.name] = {}
        with self._noting("harness settings", client, drafts):
            self.facets[client.name] = plan_facet_removal(client, drafts)
        self.settings += [backups.restoring_original(change) for change in drafts.changes]

    @contextmanager
    def _noting(self, content: str, client: Adapter, drafts: Drafts) -> Iterator[None]:
        """Note which files a part of the plan changes, for its summary."""
        earlier = drafts.changes
        yield
        for change in drafts.changes:
            if change not in earlier:
                self.titles[change.path] = client.title
                self.contents.setdefault(change.path, []).append(content)

    def _try_status_line(self, client: Adapter) -> None:
        drafts = Drafts()
        client.wire(drafts, hook_line(client))
        without = drafts.changes
        try:
            _wire_status_line(client, drafts)
        except UserError:
            self.with_own_status_line.append(client)
        if drafts.changes != without:
            self.without_status_line.append(client)

    def _add_service(self) -> None:
        self.manager = managers.available_manager(self.places)
        if self.manager:
            for path, content in self.manager.units().items():
                self.units += file_changes(path, content)

    def _remove_service(self) -> None:
        for manager in managers.all_managers(self.places):
            removals = []
            for path in manager.units():
                removals += file_changes(path, content=None)
            if removals:
                self.manager = manager
                self.units = removals

    @property
    def copies(self) -> list[FileChange]:
        """The changes to each client's copies and to its stamp."""
        changes = []
        for facet_plan in self.facets.values():
            changes += facet_plan.files
            changes += facet_plan.stamp_changes()
        return changes

    @property
    def changes(self) -> list[PlannedChange]:
        """All the changes, in the order in which to make them."""
        # Settings may name a copy, so it is written before them and removed after them.
        before_settings = []
        after_settings = []
        for facet_plan in self.facets.values():
            before_settings += [change for change in facet_plan.files if change.after is not None]
            after_settings += [change for change in facet_plan.files if change.after is None]
            after_settings += facet_plan.stamp_changes()
        return [*self.link, *self.units, *before_settings, *self.settings, *after_settings]

    def install(self) -> list[Path]:
        """Make the changes and start the daemon. Returns the backups that it made."""
        backups = self.write()
        if self.units or self.link:  # A daemon that runs already is another installation's, or not the manager's.
            lifecycle.stop(self.places)
        self.places.stopped.unlink(missing_ok=True)  # Even if the manager fails us, hooks must start a daemon.
        if self.manager:
            self.manager.enable()
        lifecycle.start(self.places)
        return backups

    def uninstall(self) -> list[Path]:
        """Make the changes, and stop the daemon if its link or service goes. Returns the backups that it made."""
        if self.manager:
            self.manager.disable()
        backups = self.write()
        if self.link or self.units:
            lifecycle.stop(self.places)
        if self.manager:
            self.manager.forget()
        return backups

    def write(self) -> list[Path]:
        """Make the changes to files, and leave the daemon alone. Returns the backups that it made."""
        changes = self.changes
        for change in changes:
            check_writable(change)
        self.places.create()
        backups = self._back_up()
        for facet_plan in self.facets.values():
            if facet_plan.new_stamp and facet_plan.stamp_changes():
                write_atomically(facet_plan.stamp_path, facet_plan.interim_stamp().to_bytes())
        for change in changes:
            carry_out(change)
        for facet_plan in self.facets.values():
            facet_plan.remove_empty_folders()
        return backups

    def _back_up(self) -> list[Path]:
        backups = Backups(self.places)
        paths = []
        for change in self.settings:
            if path := backups.record(change):
                paths.append(path)
        for facet_plan in self.facets.values():
            paths += [backups.copy(change.path, change.before or b"") for change in facet_plan.updates_of_adopted]
        return paths

    def events(self, earlier: dict[str, Installed]) -> Iterator[Installed]:
        """The events to log once the plan is carried out, given each client's latest one.

        An event describes all that is installed in a client, so what this plan left alone is carried over.
        """
        for client_name in self.hook_lines | self.facets:
            previous = earlier.get(client_name) or Installed(client=client_name)
            event = previous
            if client_name in self.hook_lines:
                event = event.model_copy(update={"hook_lines": tuple(self.hook_lines[client_name].items())})
            if client_name in self.facets:
                event = self._with_facets(event, self.facets[client_name])
            if event != previous:
                yield event

    def _with_facets(self, event: Installed, facet_plan: FacetPlan) -> Installed:
        stamp = ""
        layers = []
        copies = dict(facet_plan.sources_by_copy)
        if facet_plan.new_stamp:
            stamp = str(facet_plan.stamp_path)
            layers = [facet_plan.new_stamp.custom_source, self.places.private]
            # The stamp is guarded like a copy. This text stands where a message would name a copy's source.
            copies[os.path.realpath(stamp)] = "the facets themselves"
        sources = tuple(os.path.realpath(layer) for layer in layers if layer and os.path.isdir(layer))
        return event.model_copy(update={"stamp": stamp, "sources": sources, "copies": tuple(copies.items())})


def _wire_status_line(client: Adapter, drafts: Drafts) -> None:
    """Raises UserError where the user has a status line of their own."""
    client.wire(drafts, hook_line(client), hook_line(client, "--status-line"))
