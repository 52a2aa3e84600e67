"""Plans the install of a harness into one client's folder, or its removal.

We change only what is ours: a file that is as the stamp says we wrote it, and a setting that the stamp says we added.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from supervisor.clients.adapter import Adapter
from supervisor.clients.sources import Rendered, Rendering
from supervisor.files.drafts import Drafts, FileChange
from supervisor.files.env_file import EnvFile
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import Addition, merge_settings, remove_additions
from supervisor.files.places import Places
from supervisor.harness.archive import list_archive
from supervisor.harness.layers import Layers
from supervisor.harness.sources import render_harness
from supervisor.harness.stamp import STAMP_FILE, Stamp, sha256, sha256_of_file
from supervisor.text.errors import UserError


@dataclass
class FacetPlan:
    """The changes to the copies and the stamp in one client's folder."""

    folder: Path
    old_stamp: Stamp
    new_stamp: Stamp | None = None  # None for a removal.
    files: list[FileChange] = field(default_factory=list)
    sources_by_copy: dict[str, str] = field(default_factory=dict)  # Of all copies, whether they change or not.
    kept: list[Path] = field(default_factory=list)  # Copies that would be removed, had the user not edited them.

    @property
    def stamp_path(self) -> Path:
        return self.folder / STAMP_FILE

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
        return Stamp(source=new.source, files=files, pending=new.files, settings=settings, folders=folders)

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
    """Plan to install a harness. Changes to settings go into `drafts`. Raises UserError.

    `overwrite` is an edited copy that may be replaced.
    """
    rendering = render_harness(layers, client)
    pruned = [entry.origin for entry in list_archive(layers.places.archive)]
    planner = _FacetPlanner(client, drafts, pruned=pruned, overwrite=overwrite)
    plan = planner.plan_for(rendering)
    if rendering.files:
        stamp = planner.new_stamp
        stamp.source = str(layers.custom_source or "")
        stamp.inputs = {str(path): sha256_of_file(path) or "" for path in (*layers.inputs, *rendering.inputs)}
        plan.new_stamp = stamp
    return plan


def plan_facet_removal(client: Adapter, drafts: Drafts) -> FacetPlan:
    """Plan to remove what installs have put into a client's folder. Changes to settings go into `drafts`."""
    return _FacetPlanner(client, drafts).plan_for(Rendering(files={}, settings={}))


class _FacetPlanner:
    """Compares what a client's folder should hold with what it holds, and gathers a plan and a new stamp."""

    def __init__(
        self, client: Adapter, drafts: Drafts, *, pruned: Sequence[Path] = (), overwrite: Path | None = None
    ) -> None:
        self._client = client
        self._drafts = drafts
        self._pruned = pruned
        self._overwrite = overwrite
        self._folder = client.folder()
        self._old_stamp = Stamp.in_folder(self._folder)
        self._plan = FacetPlan(self._folder, self._old_stamp)
        self.new_stamp = Stamp(folders=self._old_stamp.folders)

    def plan_for(self, wanted: Rendering) -> FacetPlan:
        for name in dict.fromkeys([*wanted.files, *self._old_stamp.files, *self._old_stamp.pending]):
            if _leaves_folder(name) or self._was_pruned(self._folder / name):
                continue
            if name in wanted.files:
                self._plan_copy(name, wanted.files[name])
            else:
                self._plan_removal(name)
        for name in self._old_stamp.settings | wanted.settings:
            self.new_stamp.settings[name] = self._plan_settings(name, wanted.settings.get(name, {}))
        return self._plan

    def _was_pruned(self, path: Path) -> bool:
        return not path.exists() and any(path.is_relative_to(origin) for origin in self._pruned)

    def _is_ours(self, name: str, content: bytes | None) -> bool:
        if content is None:
            return False
        return self._old_stamp.owns(name, content) or self._folder / name == self._overwrite

    def _plan_copy(self, name: str, wanted: Rendered) -> None:
        path = self._folder / name
        content = _read_plain_file(path)
        if content != wanted.content:
            if not self._is_ours(name, content):
                _check_place_is_free(path, was_installed=name in self._old_stamp.files)
            mode = 0o755 if wanted.executable else 0o644
            self._plan.files.append(FileChange(path, before=content, after=wanted.content, mode=mode))
        self._plan.sources_by_copy[os.path.realpath(path)] = str(wanted.origin)
        self.new_stamp.files[name] = sha256(wanted.content)
        self.new_stamp.folders = sorted({*self.new_stamp.folders, *self._folders_to_make_for(name)})

    def _folders_to_make_for(self, name: str) -> list[str]:
        parents = Path(name).parents[:-1]  # The last is the client's folder itself.
        return [str(parent) for parent in parents if not (self._folder / parent).exists()]

    def _plan_removal(self, name: str) -> None:
        path = self._folder / name
        content = _read_plain_file(path)
        if self._is_ours(name, content):
            self._plan.files.append(FileChange(path, before=content, after=None))
        elif content is not None:
            self._plan.kept.append(path)

    def _plan_settings(self, name: str, wanted: dict[str, Any]) -> list[Addition]:
        """Replace our earlier additions to a file of settings with the wanted ones, and return what is added."""
        file = self._read_settings(name)
        old_additions = self._old_stamp.settings.get(name)
        users_own = remove_additions(file.data, old_additions or [])
        data, additions = merge_settings(users_own, wanted)
        # If we want the same as before and it is all still there, the file is left just as the user has it.
        _, lacking = merge_settings(file.data, wanted)
        if additions != old_additions or lacking:
            file.change_to(data, self._drafts)
        return additions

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


def _check_place_is_free(path: Path, *, was_installed: bool) -> None:
    """Raise UserError if writing a file here would replace or go through something of the user's."""
    unchanged = "Nothing was changed."
    if path.is_symlink():
        raise UserError(f"{path} is a link, and we would write through it. {unchanged} Remove it, or link its folder.")
    if was_installed and path.is_file():
        raise UserError(f"{path} was edited since the install. {unchanged} `supervisor drift` shows what to do.")
    existing = next((place for place in (path, *path.parents) if os.path.lexists(place)), path)
    if existing == path or not existing.is_dir():
        raise UserError(f"{existing} is yours, and in the way. {unchanged} Rename it, or move it into your sources.")
