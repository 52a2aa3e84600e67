"""The archive, where pruned facets wait until they are restored. Nothing is ever deleted.

Each entry is a folder that is named for its time. Its file `origin` holds the path that the facet came from, its file
`real-folder` where the folder of that path really was, and its folder `content` the facet.
"""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.text.errors import UserError

_ORIGIN_NOTE = "origin"
_REAL_FOLDER_NOTE = "real-folder"  # Entries of version 0.1.0 have none.
_NANOSECONDS_PER_SECOND = 10**9


@dataclass(frozen=True)
class ArchiveEntry:
    """One pruned file or folder."""

    folder: Path  # In the archive.
    origin: Path  # Where the facet was, and where it goes back to.

    @property
    def content(self) -> Path:
        return self.folder / "content" / self.origin.name

    def check_restorable(self) -> None:
        """Raise UserError if something else has taken the facet's place, or a link now leads elsewhere from there."""
        if os.path.lexists(self.origin):
            raise UserError(f"{self.origin} exists again. Move it aside, then restore. Nothing was changed.")
        note = self.folder / _REAL_FOLDER_NOTE
        real_folder = os.path.realpath(self.origin.parent)
        if note.exists() and os.fsdecode(note.read_bytes()) != real_folder:
            raise UserError(
                f"{self.origin.parent} now leads to {real_folder}. If that is meant, move {self.content} there "
                "yourself. Nothing was changed."
            )

    def restore(self) -> None:
        """Move the facet back, and remove this entry."""
        self.origin.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.content, self.origin)
        self.content.parent.rmdir()
        (self.folder / _ORIGIN_NOTE).unlink()
        (self.folder / _REAL_FOLDER_NOTE).unlink(missing_ok=True)
        self.folder.rmdir()


def list_archive(archive: Path) -> list[ArchiveEntry]:
    """The entries that hold a facet, the latest first."""
    entries = []
    for note in archive.glob(f"*/{_ORIGIN_NOTE}"):
        entry = ArchiveEntry(folder=note.parent, origin=Path(os.fsdecode(note.read_bytes())))
        if os.path.lexists(entry.content):
            entries.append(entry)
    return sorted(entries, key=lambda entry: entry.folder, reverse=True)


def move_to_archive(archive: Path, origin: Path) -> None:
    nanoseconds = time.time_ns() % _NANOSECONDS_PER_SECOND
    entry = ArchiveEntry(folder=archive / f"{time.strftime('%Y%m%d-%H%M%S')}-{nanoseconds:09}", origin=origin)
    # The note is written first, so that a kill in between loses nothing.
    write_atomically(entry.folder / _ORIGIN_NOTE, os.fsencode(origin))
    write_atomically(entry.folder / _REAL_FOLDER_NOTE, os.fsencode(os.path.realpath(origin.parent)))
    entry.content.parent.mkdir()
    shutil.move(origin, entry.content)


def is_archived(archive: Path, path: Path) -> bool:
    """Whether a file was pruned, by itself or with a folder above it."""
    return any(path.is_relative_to(entry.origin) for entry in list_archive(archive))
