"""Planning the install of a harness into one client's folder, or its removal."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from supervisor.clients.base import Client
from supervisor.clients.sources import Rendering
from supervisor.files.drafts import Drafts, FileChange
from supervisor.files.env_file import EnvFile
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import merged, without
from supervisor.files.places import Places
from supervisor.harness import stamp as stamps
from supervisor.harness.archive import archived
from supervisor.harness.layers import Layers
from supervisor.harness.stamp import Stamp, sha256, sha256_of
from supervisor.text.errors import UserError


@dataclass
class FacetPlan:
    folder: Path
    old: Stamp
    new: Stamp | None  # None for a removal.
    files: list[FileChange] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)
    kept: list[Path] = field(default_factory=list)  # Edited copies that would else be removed.

    @property
    def stamp_path(self) -> Path:
        return self.folder / stamps.NAME

    @property
    def stamp_change(self) -> list[FileChange]:
        drafts = Drafts()
        drafts.write(self.stamp_path, self.new.to_bytes() if self.new else None)
        return drafts.changes

    @property
    def intent(self) -> Stamp:
        """The stamp while we write. By it, the next install knows both the old and the new files as ours."""
        new = self.new or Stamp()
        current = {name: digest for name, digest in self.old.pending.items() if sha256_of(self.folder / name) == digest}
        settings = {
            name: [*self.old.settings.get(name, []), *new.settings.get(name, [])]
            for name in self.old.settings | new.settings
        }
        folders = sorted({*self.old.folders, *new.folders})
        return Stamp(
            source=new.source, files=self.old.files | current, pending=new.files, settings=settings, folders=folders
        )

    def remove_empty_folders(self) -> None:
        for folder in (self.folder / name for name in sorted(self.old.folders, reverse=True)):
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()


def layers_for(places: Places, client: Client, source: Path | None) -> Layers:
    """Without a source, the one of the last install."""
    old = Stamp.read(client.folder() / stamps.NAME)
    return Layers(places, source or (Path(old.source) if old and old.source else None))


def rendering_of(layers: Layers, client: Client) -> Rendering:
    return client.render(list(layers.sources(client.name)), layers.template(client.name))


def plan_facets(client: Client, layers: Layers | None, drafts: Drafts, give_up: Path | None = None) -> FacetPlan:
    """Without layers, the removal. Settings go into `drafts`. The edited copy `give_up` may be overwritten."""
    folder = client.folder()
    old = Stamp.read(folder / stamps.NAME) or Stamp()
    wanted = rendering_of(layers, client) if layers else Rendering({}, {})
    pruned = [entry.origin for entry in archived(layers.places.archive)] if layers else []
    plan, new = FacetPlan(folder, old, None), Stamp(folders=old.folders)
    for name in dict.fromkeys([*wanted.files, *old.files, *old.pending]):
        path, file = folder / name, wanted.files.get(name)
        if (
            ".." in Path(name).parts
            or name.startswith("/")
            or (not path.exists() and any(map(path.is_relative_to, pruned)))
        ):
            continue
        before = path.read_bytes() if path.is_file() and not path.is_symlink() else None
        is_ours = before is not None and (old.owns(name, before) or path == give_up)
        if file is None:
            plan.files += [FileChange(path, before, None)] * is_ours
            plan.kept += [path] * (before is not None and not is_ours)
            continue
        if not is_ours and before != file.content:
            check_free(path, edited=name in old.files)
        plan.files += [FileChange(path, before, file.content, 0o755 if file.executable else 0o644)] * (
            before != file.content
        )
        new.files[name], plan.copies[os.path.realpath(path)] = sha256(file.content), str(file.origin)
        missing = (parent for parent in Path(name).parents[:-1] if not (folder / parent).exists())
        new.folders = sorted({*new.folders, *map(str, missing)})
    for name in old.settings | wanted.settings:
        settings = (
            EnvFile.read(folder / name, drafts)
            if name == ".env"
            else JsonFile.read(folder / name, drafts, client.takes_comments)
        )
        data, new.settings[name] = merged(
            without(settings.data, old.settings.get(name, [])), wanted.settings.get(name, {})
        )
        if new.settings[name] != old.settings.get(name) or merged(settings.data, wanted.settings.get(name, {}))[1]:
            settings.change_to(data, drafts)
    if layers and wanted.files:
        new.source = str(layers.own_source or "")
        new.inputs = {str(path): sha256_of(path) or "" for path in (*layers.inputs, *wanted.inputs)}
        plan.new = new
    return plan


def check_free(path: Path, edited: bool) -> None:
    unchanged = "Nothing was changed."
    if path.is_symlink():
        raise UserError(f"{path} is a link, and we would write through it. {unchanged} Remove it, or link its folder.")
    if edited and path.is_file():
        raise UserError(f"{path} was edited since the install. {unchanged} `supervisor drift` shows what to do.")
    blocker = next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
    if blocker == path or not blocker.is_dir():
        raise UserError(f"{blocker} is yours, and in the way. {unchanged} Rename it, or move it into your sources.")
