"""Finds the files that a harness is installed from: its two layers of sources, the user's profile and their models."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from supervisor.files.places import Places, bundled
from supervisor.harness.toml_files import read_flat_toml
from supervisor.text.errors import UserError

SETTINGS_FILE = "settings.toml"
MODELS_FILE = "models.toml"

_INDEX_FILE = "index.md"
_INDEX_AS_RULE = "rules/index.md"  # Where the index is installed.
_FACET_FOLDERS = ("rules", "agents", "skills", "commands", "output-contracts", "knowledge", "pipelines")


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

    @property
    def inputs(self) -> list[Path]:
        """Every file that bears on what is installed."""
        sources: list[Path] = []
        toml_files = [self.places.profile, self.places.models]
        for layer in self.folders:
            sources += _sources_in(layer)
            toml_files += [layer / SETTINGS_FILE, layer / MODELS_FILE]
        return sources + [path for path in toml_files if path.exists()]

    @cached_property
    def origins(self) -> dict[str, Path]:
        """The file of each source, by its path within its layer. Raises UserError if they cannot be installed."""
        origins: dict[str, Path] = {}
        for layer in self.folders:
            for path in _sources_in(layer):
                name = path.relative_to(layer).as_posix()
                _check_name_is_free(name, path, origins)
                if not path.is_file():
                    raise UserError(f"{path} is no file; it may be a link to nothing. Mend or remove it.")
                origins[name] = path
        if not any(path.is_relative_to(self.source) for path in origins.values()):
            raise UserError(f"{self.source} holds no facets. A source folder has index.md, rules/, agents/ or skills/.")
        return origins

    @cached_property
    def profile(self) -> dict[str, Any]:
        """The user's personal values, by dotted key."""
        return read_flat_toml(self.places.profile)


def _check_name_is_free(name: str, path: Path, origins: dict[str, Path]) -> None:
    clashing = origins.get(name)
    if clashing is None and name == _INDEX_AS_RULE:
        clashing = origins.get(_INDEX_FILE)
    if clashing is not None:
        raise UserError(f"{name} is in two layers: {clashing} and {path}. Rename or remove one.")


def _sources_in(layer: Path) -> Iterator[Path]:
    if os.path.lexists(layer / _INDEX_FILE):
        yield layer / _INDEX_FILE
    for name in _FACET_FOLDERS:
        yield from _files_below(layer / name)


def _files_below(top: Path) -> Iterator[Path]:
    """The files below a folder, but for hidden ones, caches and editors' backups. Links are followed, except loops."""
    visited = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        visited.add(os.path.realpath(folder))
        visible = [name for name in sorted(subfolders) if not name.startswith((".", "__pycache__"))]
        # `os.walk` goes on into just the subfolders that are left in its list.
        subfolders[:] = [name for name in visible if os.path.realpath(f"{folder}/{name}") not in visited]
        for name in sorted(names):
            if not name.startswith(".") and not name.endswith("~"):
                yield Path(folder, name)
