"""Plans the install of a harness into one client's folder, or its removal.

We change only what is ours: a file that is as the stamp says we wrote it, and a setting that the stamp says we added.
A file that is there already, just as the sources would have it, is *adopted*: it follows its source from then on, but
it stays the user's, and is never removed.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from supervisor.clients.adapter import Adapter
from supervisor.clients.sources import Rendered, Rendering, SourceNote
from supervisor.files.drafts import Drafts, FileChange
from supervisor.files.env_file import EnvFile
from supervisor.files.json_file import JsonFile
from supervisor.files.places import Places, bundled
from supervisor.harness.archive import list_archive
from supervisor.harness.layers import Layers
from supervisor.harness.sources import render_despite_faults
from supervisor.harness.stamp import STAMP_FILE, Stamp, sha256, sha256_of_file
from supervisor.install.facet_settings import SettingsRecord, plan_settings
from supervisor.text.errors import Faults, UserError


@dataclass
class FacetPlan:
    """The changes to the copies and the stamp in one client's folder."""

    folder: Path
    old_stamp: Stamp
    new_stamp: Stamp | None = None  # None for a removal.
    files: list[FileChange] = field(default_factory=list)
    sources_by_copy: dict[str, str] = field(default_factory=dict)  # Of all copies, whether they change or not.
    kept: list[Path] = field(default_factory=list)  # Copies that would be removed, had the user not edited them.
    released: list[Path] = field(default_factory=list)  # Adopted files that stay, and are no copies any more.
    notes: list[SourceNote] = field(default_factory=list)  # What the client does not get as the sources have it.

    @property
    def stamp_path(self) -> Path:
        return self.folder / STAMP_FILE

    @property
    def newly_adopted(self) -> int:
        if self.new_stamp is None:
            return 0
        return len(self.new_stamp.adopted.keys() - self.old_stamp.adopted.keys())

    @property
    def updates_of_adopted(self) -> list[FileChange]:
        """The changes to files that were the user's, of which a backup is due."""
        adopted = {self.folder / name for name in self.old_stamp.adopted}
        return [change for change in self.files if change.path in adopted and change.before is not None]

    def stamp_changes(self) -> list[FileChange]:
        """The change, if one is needed, from the stamp file as it is on disk to the new stamp."""
        content = self.new_stamp.to_bytes() if self.new_stamp else None
        drafts = Drafts()
        drafts.write(self.stamp_path, content)
        return drafts.changes

    def interim_stamp(self) -> Stamp:
        """The stamp for while we write. After a crash, it lets the next install know both old and new files as ours."""
        old = self.old_stamp
        new = self.new_stamp or Stamp()
        files = dict(old.files)
        for name, digest in old.pending.items():
            if sha256_of_file(self.folder / name) == digest:  # An interrupted install got this far.
                files[name] = digest
        settings = {}
        for name in old.settings | new.settings:
            settings[name] = old.settings.get(name, []) + new.settings.get(name, [])
        folders = sorted({*old.folders, *new.folders})
        return Stamp(
            source=new.source,
            files=files,
            pending=new.files,
            settings=settings,
            folders=folders,
            adopted=new.adopted | {name: digest for name, digest in old.adopted.items() if name in new.adopted},
            adopted_settings=new.adopted_settings | old.adopted_settings,
        )

    def remove_empty_folders(self) -> None:
        """Remove the folders that an earlier install made and that are empty, the innermost first."""
        for name in sorted(self.old_stamp.folders, reverse=True):
            folder = self.folder / name
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()


def layers_for(places: Places, client: Adapter, source: Path | None = None) -> Layers:
    """The layers to install into a client from. Without a `source`, that of its last install is used."""
    return Layers(places, source or Stamp.in_folder(client.folder()).custom_source)


def plan_facet_install(client: Adapter, layers: Layers, drafts: Drafts, overwrite: Path | None = None) -> FacetPlan:
    """Plan to install a harness. Changes to settings go into `drafts`. Raises UserError, with all faults.

    `overwrite` is an edited copy that may be replaced. Other edited copies are then left for later.
    """
    faults = Faults()
    rendering = render_despite_faults(layers, client, faults)
    planner = _FacetPlanner(
        client,
        drafts,
        faults,
        source=str(layers.custom_source or ""),
        pruned=[entry.origin for entry in list_archive(layers.places.archive)],
        overwrite=overwrite,
    )
    plan = planner.plan_for(rendering)
    faults.raise_any()
    if rendering.files:
        stamp = planner.new_stamp
        stamp.inputs = {str(path): sha256_of_file(path) or "" for path in (*layers.inputs, *rendering.inputs)}
        plan.new_stamp = stamp
    elif not rendering.settings:
        plan.notes = [SourceNote("the harness", "not installed, as supervisor renders none for this client")]
    return plan


def plan_facet_removal(client: Adapter, drafts: Drafts) -> FacetPlan:
    """Plan to remove what installs have put into a client's folder. Changes to settings go into `drafts`."""
    faults = Faults()
    plan = _FacetPlanner(client, drafts, faults).plan_for(Rendering(files={}, settings={}))
    faults.raise_any()
    return plan


class _FacetPlanner:
    """Compares what a client's folder should hold with what it holds, and gathers a plan and a new stamp."""

    def __init__(
        self,
        client: Adapter,
        drafts: Drafts,
        faults: Faults,
        *,
        source: str = "",
        pruned: Sequence[Path] = (),
        overwrite: Path | None = None,
    ) -> None:
        self._client = client
        self._drafts = drafts
        self._faults = faults
        self._pruned = pruned
        self._overwrite = overwrite
        self._folder = client.folder()
        self._old_stamp = Stamp.in_folder(self._folder)
        self._plan = FacetPlan(self._folder, self._old_stamp)
        self._has_same_source = source == self._old_stamp.source
        self.new_stamp = Stamp(source=source, folders=self._old_stamp.folders)

    def plan_for(self, wanted: Rendering) -> FacetPlan:
        old = self._old_stamp
        self._plan.notes += wanted.notes
        for name in dict.fromkeys([*wanted.files, *old.copies, *old.pending]):
            if _leaves_folder(name):
                continue
            if name not in wanted.files:
                self._plan_removal(name)
            elif self._was_pruned(self._folder / name):
                self._keep_record_of(name)
            else:
                with self._faults.caught():
                    self._plan_copy(name, wanted.files[name])
        for name in old.settings | wanted.settings:
            # What was adopted with other sources is simply the user's now.
            adopted = old.adopted_settings.get(name, []) if self._has_same_source else []
            with self._faults.caught():
                file = self._read_settings(name)
                old_record = SettingsRecord(old.settings.get(name), adopted)
                record = plan_settings(file, wanted.settings.get(name, {}), old_record, self._drafts)
                self.new_stamp.settings[name] = record.added or []
                self.new_stamp.adopted_settings[name] = record.adopted
        return self._plan

    def _was_pruned(self, path: Path) -> bool:
        return not path.exists() and any(path.is_relative_to(origin) for origin in self._pruned)

    def _keep_record_of(self, name: str) -> None:
        if name in self._old_stamp.adopted:
            self.new_stamp.adopted[name] = self._old_stamp.adopted[name]
        elif name in self._old_stamp.files:
            self.new_stamp.files[name] = self._old_stamp.files[name]

    def _plan_copy(self, name: str, wanted: Rendered) -> None:
        path = self._folder / name
        real_path = os.path.realpath(path)
        is_its_own_source = real_path == os.path.realpath(wanted.origin)  # The user links to their sources.
        is_adopted = self._is_adopted(name, wanted)
        content = path.read_bytes() if is_adopted and path.is_file() else _read_plain_file(path)

        if is_its_own_source and content != wanted.content:
            raise UserError(f"{path} leads to its own source, which has to be rewritten for the client. Unlink it.")
        if not is_its_own_source:
            self._plan.sources_by_copy[real_path] = str(wanted.origin)
        if content != wanted.content:
            if not self._may_replace(name, content):
                was_edited = content is not None and self._was_installed(name)
                if was_edited and self._overwrite:
                    self._keep_record_of(name)
                    return
                _check_place_is_free(path, was_edited=was_edited)
            mode = wanted.mode or (0o755 if wanted.executable else 0o644)
            self._plan.files.append(FileChange(path, before=content, after=wanted.content, mode=mode))
            self.new_stamp.folders = sorted({*self.new_stamp.folders, *self._folders_to_make_for(name)})
        record = self.new_stamp.adopted if is_adopted else self.new_stamp.files
        record[name] = sha256(wanted.content)

    def _is_adopted(self, name: str, wanted: Rendered) -> bool:
        """Whether a copy is the user's own file: by the stamp, or as it is there without our having written it."""
        path = self._folder / name
        if name in self._old_stamp.adopted:
            return True
        if wanted.origin.is_relative_to(bundled("facets")) or sha256_of_file(path) != sha256(wanted.content):
            return False
        if path.is_symlink():
            return True
        took_over_an_edit = self._has_same_source and name in self._old_stamp.files
        return not took_over_an_edit and not self._old_stamp.owns(name, wanted.content)

    def _was_installed(self, name: str) -> bool:
        return name in self._old_stamp.files or (self._has_same_source and name in self._old_stamp.adopted)

    def _may_replace(self, name: str, content: bytes | None) -> bool:
        if content is None:
            return False
        if self._old_stamp.owns(name, content) or self._folder / name == self._overwrite:
            return True
        # Only the sources that a file was adopted into may change it.
        return self._has_same_source and self._old_stamp.adopted.get(name) == sha256(content)

    def _folders_to_make_for(self, name: str) -> list[str]:
        parents = Path(name).parents[:-1]  # The last is the client's folder itself.
        return [str(parent) for parent in parents if not (self._folder / parent).exists()]

    def _plan_removal(self, name: str) -> None:
        path = self._folder / name
        content = _read_plain_file(path)
        if name in self._old_stamp.adopted:
            if path.exists():
                self._plan.released.append(path)
        elif self._may_replace(name, content):
            self._plan.files.append(FileChange(path, before=content, after=None))
        elif content is not None:
            self._plan.kept.append(path)

    def _read_settings(self, name: str) -> EnvFile | JsonFile:
        if name == ".env":
            return EnvFile.read(self._folder / name, self._drafts)
        return JsonFile.read(self._folder / name, self._drafts, comments=self._client.takes_comments)


def _leaves_folder(name: str) -> bool:
    """Whether a name leads out of the client's folder, as one in a damaged or forged stamp may."""
    return name.startswith("/") or ".." in Path(name).parts


def _read_plain_file(path: Path) -> bytes | None:
    """The content of a regular file. None for a link, and for anything else."""
    if not path.is_file() or path.is_symlink():
        return None
    return path.read_bytes()


def _check_place_is_free(path: Path, *, was_edited: bool) -> None:
    """Raise UserError if writing a file here would replace or go through something of the user's."""
    if was_edited:
        raise UserError(f"{path} was edited since the install. `supervisor drift` shows what to do.")
    if path.is_symlink():
        raise UserError(f"{path} is a link, and we would write through it. Remove it, or link its folder.")
    existing = next((place for place in (path, *path.parents) if os.path.lexists(place)), path)
    if existing == path or not existing.is_dir():
        raise UserError(f"{existing} is yours, and in the way. Rename it, or move it into your sources.")
