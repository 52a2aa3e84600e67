"""Finds the files that a harness is installed from: its two layers of sources, the user's profile and their models."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from supervisor.clients import CLIENTS
from supervisor.files.places import Places, bundled
from supervisor.harness.manifest import MANIFEST_FILE, Manifest, is_among
from supervisor.harness.toml_files import read_flat_toml
from supervisor.text.errors import Faults, UserError

SETTINGS_FILE = "settings.toml"
CLIENT_SETTINGS_FILE = "settings.json"  # Settings in a client's own form.
MODELS_FILE = "models.toml"
CONFIGURATION_FILES = (SETTINGS_FILE, CLIENT_SETTINGS_FILE, MODELS_FILE, MANIFEST_FILE)  # They are read, not copied.

INDEX_FILE = "index.md"
INDEX_AS_RULE = "rules/index.md"  # Where the index is installed.
INSTRUCTION_FILES = tuple(dict.fromkeys(client.instruction_file for client in CLIENTS.values()))
FACET_FOLDERS = ("rules", "agents", "skills", "commands", "output-contracts", "knowledge", "pipelines")
USUAL_SOURCES = (INDEX_FILE, *INSTRUCTION_FILES, *FACET_FOLDERS, "hooks")
NAME_THE_SOURCES = "`supervisor install --source DIR --apply` takes the sources from where they are now."

_LITTER = (".git", ".DS_Store", "__pycache__")  # Nobody means to install these.


@dataclass
class Layer:
    """One folder of sources, as it is on the disk."""

    folder: Path
    manifest: Manifest = field(default_factory=Manifest)
    names: list[str] = field(default_factory=list)  # Of its sources: their paths within it.
    skipped: list[str] = field(default_factory=list)  # The files and folders in it that are no sources.
    faults: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Layer":
        layer = cls(folder)
        try:
            layer.manifest = Manifest.of_layer(folder)
        except UserError as error:
            layer.faults.append(str(error))
        if folder.is_dir():
            layer._list("", real_folders=(os.path.realpath(folder),))
        for name in layer.manifest.include:
            if not os.path.lexists(folder / name):
                layer.faults.append(f"{folder / MANIFEST_FILE} includes {name}, which is not there. Take it out.")
        return layer

    def _list(self, prefix: str, real_folders: tuple[str, ...]) -> None:
        """List one folder. Links are followed, but for those back to the `real_folders` that led here."""
        with os.scandir(self.folder / prefix) as entries:
            in_order = sorted(entries, key=lambda entry: (entry.is_dir(), entry.name))
        for entry in in_order:
            name = prefix + entry.name
            if entry.name in _LITTER or name in CONFIGURATION_FILES or is_among(name, self.manifest.exclude):
                continue
            if not self._is_wanted(name):
                self.skipped.append(name)
            elif not entry.is_dir():
                self.names.append(name)
            elif (real_folder := os.path.realpath(entry)) in real_folders:
                self.skipped.append(name)
            else:
                self._list(f"{name}/", (*real_folders, real_folder))

    def _is_wanted(self, name: str) -> bool:
        if any(is_among(included.rstrip("/"), [name]) for included in self.manifest.include):
            return True
        return not needs_including(name)


def is_settings_of(client_folder: Path, source: Path) -> bool:
    """Whether a source is the very file that a client keeps its settings in, as by a link into the user's dotfiles."""
    return os.path.realpath(source) == os.path.realpath(client_folder / CLIENT_SETTINGS_FILE)


def needs_including(name: str) -> bool:
    """Whether a file or folder is a source only if a manifest names it, even where the folder around it is one."""
    folder, _, last_part = name.rpartition("/")
    if not folder:
        return name not in USUAL_SOURCES
    return last_part.startswith(".") or last_part.endswith("~")


@dataclass(frozen=True)
class Layers:
    """The folder of sources and the user's private tree, seen as one tree.

    Neither overrides the other: a path may be in only one of them.
    """

    places: Places
    custom_source: Path | None  # The user's own folder of sources. With None, the shipped one is used.

    @property
    def source(self) -> Path:
        return self.custom_source or bundled("facets")

    @property
    def folders(self) -> tuple[Path, Path]:
        return self.source, self.places.private

    @cached_property
    def each(self) -> list[Layer]:
        return [Layer.read(folder) for folder in self.folders]

    @property
    def inputs(self) -> list[Path]:
        """Every file that bears on what is installed."""
        sources: list[Path] = []
        configuration = [self.places.profile, self.places.models]
        for layer in self.each:
            sources += [layer.folder / name for name in layer.names]
            configuration += [layer.folder / name for name in CONFIGURATION_FILES]
        return sources + [path for path in configuration if path.exists()]

    @cached_property
    def holders(self) -> dict[str, Layer]:
        """The layer of each source, by its path within that. `check` tells of what is left out here."""
        holders: dict[str, Layer] = {}
        for layer in self.each:
            for name in layer.names:
                if (layer.folder / name).is_file():
                    holders.setdefault(name, layer)
        return holders

    @cached_property
    def profile(self) -> dict[str, Any]:
        """The user's personal values, by dotted key."""
        return read_flat_toml(self.places.profile)

    def check(self, faults: Faults) -> None:
        """Note all that keeps the layers from being installed together."""
        for layer in self.each:
            for fault in (*layer.faults, *self._faults_of_files(layer)):
                faults.add(fault)
        if not self.source.exists():
            faults.add(f"{self.source} is not there. {NAME_THE_SOURCES}")
        elif not self.each[0].names:
            faults.add(f"{self.source} holds no facets. A source folder has index.md, rules/, agents/ or skills/.")

    def _faults_of_files(self, layer: Layer) -> Iterator[str]:
        for name in layer.names:
            path = layer.folder / name
            if not path.is_file():
                yield f"{path} is no file; it may be a link to nothing. Mend or remove it."
            elif self.holders[name] is not layer:
                yield f"{name} is in two layers: {self.holders[name].folder / name} and {path}. Rename or remove one."
            elif name == INDEX_AS_RULE and INDEX_FILE in self.holders:
                index = self.holders[INDEX_FILE].folder / INDEX_FILE
                yield f"{index} and {path} would both be installed as {name}. Rename or remove one."
