"""What `adopt` would write into a folder of sources. Everything is read and checked before anything is written."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import tomlkit

from supervisor.clients.adapter import Adapter
from supervisor.clients.present_harness import PresentHarness
from supervisor.clients.sources import Rendering
from supervisor.files.atomic import replace_atomically, write_atomically
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import Addition, entries_of
from supervisor.files.places import Places, tilde
from supervisor.files.text import read_text
from supervisor.harness.layers import (
    CLIENT_SETTINGS_FILE,
    INDEX_AS_RULE,
    INDEX_FILE,
    SETTINGS_FILE,
    Layers,
    needs_including,
)
from supervisor.harness.manifest import MANIFEST_FILE, Manifest, is_among
from supervisor.harness.placeholders import has_placeholder
from supervisor.harness.sources import must_be_verbatim, render_despite_faults
from supervisor.harness.stamp import Stamp, sha256, sha256_of_file
from supervisor.install.adoption.files import FileSelection, FoundFile, LeftBehind, select_files
from supervisor.install.adoption.settings import adoptable_settings, servers_source, settings_source
from supervisor.text.errors import Faults, UserError

_NEW_MANIFEST = """\
# `client` gets these sources as they are saved, and the other clients get them translated.
# `include`: sources beyond the usual ones. `exclude`: what is no source.
# `verbatim`: sources in which no `{{ … }}` is filled in, and no name or frontmatter is an error.
"""
_MODE_OF_SETTINGS = 0o644


@dataclass
class Adoption:
    """One run of `adopt`. A `name` is a path within the client's folder, and also within the folder of sources."""

    client: Adapter
    destination: Path
    manifest: Manifest  # As it is before this run.
    new: dict[str, FoundFile] = field(default_factory=dict)  # What is to be written.
    present: list[str] = field(default_factory=list)  # What the sources have already.
    conflicts: list[str] = field(default_factory=list)  # What they have with other content.
    left: list[LeftBehind] = field(default_factory=list)
    verbatim: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # The new files that lie behind a link.

    @classmethod
    def plan(cls, places: Places, client: Adapter, destination: Path, anyway: Sequence[str]) -> Self:
        """`anyway` has names that are to go along, whatever they look like. Raises UserError."""
        harness = client.present_harness()
        _check_folders(places, client, destination)
        adoption = cls(client, destination, Manifest.of_layer(destination))
        if adoption.manifest.client not in ("", client.name):
            raise UserError(f"{destination} holds the harness of another client. Name a new folder.")
        stamp = Stamp.in_folder(client.folder())
        private = render_despite_faults(Layers(places, places.private), client, Faults())
        installed = render_despite_faults(Layers(places, stamp.custom_source), client, Faults())
        adoption._plan_files(select_files(client.folder(), harness, anyway=anyway), stamp, private, installed)
        if not (adoption.new or adoption.present or adoption.conflicts):
            remedy = "`supervisor init --harness DIR` gives you a harness to start from."
            raise UserError(f"{client.folder()} has no instructions, rules, skills or agents to adopt. {remedy}")
        adoption._plan_settings(harness, stamp, private)
        return adoption

    def _plan_files(self, selection: FileSelection, stamp: Stamp, private: Rendering, installed: Rendering) -> None:
        """`private` is what the private tree puts into the client, and `installed` what all the present layers do."""
        folder = self.client.folder()
        self.left += [each for each in selection.left if not self._has(each.name.partition(":")[0])]
        is_installed_from_here = stamp.custom_source == self.destination
        for name, file in selection.files.items():
            if name in private.files:
                self.left.append(LeftBehind(name, "its source is in your private tree"))
            elif is_among(name, self.manifest.exclude):
                self.left.append(LeftBehind(name, f"{MANIFEST_FILE} excludes it"))
            elif is_installed_from_here and stamp.copies.get(name) == sha256(file.content):
                self.present.append(name)  # Its source may have moved on since. That is for an install to settle.
            elif name in stamp.files and (template := _template_of(name, file, installed)):
                self._plan_file(name, template)
            else:
                self._plan_file(name, file)
                if name not in self.conflicts and must_be_verbatim(name, file.content, self.client):
                    self.verbatim.append(name)
        self.links = [name for name in self.new if (folder / name).resolve() != folder.resolve() / name]

    def _has(self, name: str) -> bool:
        return os.path.isfile(self.destination / name) and name != CLIENT_SETTINGS_FILE

    def _plan_file(self, name: str, file: FoundFile) -> None:
        path = self.destination / name
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        clashes_with_index = name == INDEX_AS_RULE and self._has(INDEX_FILE)
        if sha256_of_file(path) == sha256(file.content):
            self.present.append(name)
        elif nearest == path or not nearest.is_dir() or clashes_with_index:
            self.conflicts.append(name)
        else:
            self.new[name] = file

    def _plan_settings(self, harness: PresentHarness, stamp: Stamp, private: Rendering) -> None:
        if servers := servers_source(harness.servers, self.left):
            self._plan_file(SETTINGS_FILE, FoundFile(servers, _MODE_OF_SETTINGS))
        settings = adoptable_settings(harness.settings, self._additions_to_leave(stamp, private), self.left)
        if not settings or is_among(CLIENT_SETTINGS_FILE, self.manifest.exclude):
            return
        content, is_verbatim = settings_source(settings, self.client.folder())
        entries_there = entries_of(JsonFile.read(self.destination / CLIENT_SETTINGS_FILE).data)
        if all(entry in entries_there for entry in entries_of(json.loads(content))):
            self.present.append(CLIENT_SETTINGS_FILE)
            return
        self._plan_file(CLIENT_SETTINGS_FILE, FoundFile(content, _MODE_OF_SETTINGS))
        if is_verbatim and CLIENT_SETTINGS_FILE in self.new:
            self.verbatim.append(CLIENT_SETTINGS_FILE)

    def _additions_to_leave(self, stamp: Stamp, private: Rendering) -> list[Addition]:
        """Of the settings that an install has added, those that need no new source."""
        added = stamp.settings.get(CLIENT_SETTINGS_FILE, [])
        if stamp.custom_source == self.destination:
            return added
        private_entries = entries_of(private.settings.get(CLIENT_SETTINGS_FILE, {}))
        copies = [tilde(self.client.folder() / name) for name in stamp.files]  # A rule guards each.
        return [each for each in added if each in private_entries or any(copy in str(each.value) for copy in copies)]

    @property
    def tied_to_this_home(self) -> list[str]:
        """The new files that spell out the path of the home folder, and so may not work in another."""
        home = os.fsencode(f"{Path.home()}/")
        return [name for name, file in self.new.items() if home in file.content]

    @property
    def manifest_additions(self) -> dict[str, list[str]]:
        """What the manifest's lists lack for these files to be installed as they are."""
        names = [name for name in (*self.new, *self.present) if name not in (SETTINGS_FILE, CLIENT_SETTINGS_FILE)]
        unusual = dict.fromkeys(path for name in names for path in _paths_to(name) if needs_including(path))
        included = [path.rstrip("/") for path in self.manifest.include]
        additions = {
            "include": [path for path in unusual if path not in included],
            "verbatim": [name for name in self.verbatim if not is_among(name, self.manifest.verbatim)],
        }
        return {key: paths for key, paths in additions.items() if paths}

    @property
    def has_changes(self) -> bool:
        return bool(self.new or self.manifest_additions or not self.manifest.client)

    def write(self) -> None:
        """Write the new files, and add to the manifest. The next run completes one that was interrupted."""
        self.destination.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, file in self.new.items():
            path = self.destination / name
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_atomically(path, file.content, file.mode)
        if self.manifest_additions or not self.manifest.client:
            write_atomically(self.destination / MANIFEST_FILE, self._new_manifest().encode(), _MODE_OF_SETTINGS)

    def _new_manifest(self) -> str:
        path = self.destination / MANIFEST_FILE
        document = tomlkit.parse(read_text(path) if path.exists() else _NEW_MANIFEST)
        document["client"] = self.client.name
        for key, paths in self.manifest_additions.items():
            document.setdefault(key, tomlkit.array().multiline(True)).extend(paths)
        return tomlkit.dumps(document)

    def to_json(self) -> dict[str, Any]:
        return {
            "client": self.client.name,
            "source": str(self.destination),
            "taken": list(self.new),
            "present": self.present,
            "conflicts": self.conflicts,
            "verbatim": self.verbatim,
            "left": [{"path": name, "reason": reason} for name, reason in self.left],
        }


def _template_of(name: str, copy: FoundFile, installed: Rendering) -> FoundFile | None:
    """The source of an unedited copy, if it has placeholders. The copy has the user's profile and home in their place.

    An agent is taken as it is, since what it inlines may have been edited or pruned.
    """
    rendered = installed.files.get(name)
    if rendered is None or rendered.content != copy.content or name.startswith("agents/"):
        return None
    source = rendered.origin.read_bytes()
    if source == copy.content or not has_placeholder(source.decode(errors="replace")):
        return None
    return FoundFile(source, copy.mode)


def _paths_to(name: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c` for `a/b/c`."""
    parts = name.split("/")
    for length in range(1, len(parts) + 1):
        yield "/".join(parts[:length])


def _check_folders(places: Places, client: Adapter, destination: Path) -> None:
    folder = client.folder()
    if not folder.is_dir():
        raise UserError(f"{folder} is not there, so {client.title} has no harness to adopt.")
    if destination.is_relative_to(folder.resolve()) or destination in (Path.home().resolve(), places.private.resolve()):
        raise UserError(f"{destination} cannot hold the sources. Name a folder of their own, such as ~/harness.")
    if os.path.lexists(destination) and not destination.is_dir():
        raise UserError(f"{destination} is no folder. Name a new one.")
