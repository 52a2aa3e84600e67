"""Where pruned facets wait. Nothing is ever deleted."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.text.errors import UserError


@dataclass(frozen=True)
class Archived:
    folder: Path
    origin: Path

    @property
    def content(self) -> Path:
        return self.folder / "content" / self.origin.name


def archived(archive: Path) -> list[Archived]:
    """The latest first."""
    found = (Archived(note.parent, Path(os.fsdecode(note.read_bytes()))) for note in archive.glob("*/origin"))
    return sorted((each for each in found if os.path.lexists(each.content)), key=lambda each: each.folder, reverse=True)


def put_away(archive: Path, origin: Path) -> Archived:
    """The note of its origin is written first, so that a kill in between loses nothing."""
    entry = Archived(archive / f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}", origin)
    write_atomically(entry.folder / "origin", os.fsencode(origin))
    entry.content.parent.mkdir()
    shutil.move(origin, entry.content)
    return entry


def check_free(entry: Archived) -> None:
    if os.path.lexists(entry.origin):
        raise UserError(f"{entry.origin} exists again. Move it aside, then restore. Nothing was changed.")


def bring_back(entry: Archived) -> None:
    entry.origin.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(entry.content, entry.origin)
    entry.content.parent.rmdir()
    (entry.folder / "origin").unlink()
    entry.folder.rmdir()


def is_archived(archive: Path, path: Path) -> bool:
    return any(path.is_relative_to(entry.origin) for entry in archived(archive))
