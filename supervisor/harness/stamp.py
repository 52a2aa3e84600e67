"""The stamp: the record, in a client's folder, of what an install put there.

By it we tell our copies from the user's own files, notice drift, and take out just what we added.
"""

import hashlib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from supervisor.files.merging import Addition

STAMP_FILE = ".supervisor-stamp.json"


class Stamp(BaseModel):
    """The content of a stamp file. Its fields are a stored format."""

    version: int = 1
    source: str = ""  # The folder of sources. Empty for the shipped one.
    files: dict[str, str] = {}  # The SHA-256 of each copy, by its path in the client's folder.
    pending: dict[str, str] = {}  # Likewise, of what an install was about to write. Empty once it has finished.
    inputs: dict[str, str] = {}  # The SHA-256 of each file that went into the copies, by its absolute path.
    settings: dict[str, list[Addition]] = {}  # What we added to each file of settings.
    folders: list[str] = []  # The folders that we made.
    # What was the user's before it became a copy, and is never removed. It is kept apart from `files` and `settings`,
    # so that a version that does not know of it leaves it alone too.
    adopted: dict[str, str] = {}
    adopted_settings: dict[str, list[Addition]] = {}

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """The stamp in a file, or None if the file is missing or unreadable."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            return None

    @classmethod
    def in_folder(cls, client_folder: Path) -> Self:
        """The stamp in a client's folder, or an empty one if there is none to read."""
        return cls.read(client_folder / STAMP_FILE) or cls()

    @property
    def custom_source(self) -> Path | None:
        """The user's own folder of sources, or None if the shipped one was installed."""
        if not self.source:
            return None
        return Path(self.source)

    @property
    def copies(self) -> dict[str, str]:
        """The digest of each copy, whether we wrote it or adopted it."""
        return self.files | self.adopted

    def owns(self, name: str, content: bytes) -> bool:
        """Whether this is what an install wrote under that name, even an install that did not finish."""
        return sha256(content) in (self.files.get(name), self.pending.get(name))

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sha256_of_file(path: Path) -> str | None:
    """The digest of a regular file, or None if there is none to read."""
    try:
        if not path.is_file():
            return None
        return sha256(path.read_bytes())
    except OSError:
        return None
