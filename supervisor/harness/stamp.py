"""The record, in a client's folder, of what an install put there."""

import hashlib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from supervisor.files.merging import Addition

NAME = ".supervisor-stamp.json"


class Stamp(BaseModel):
    version: int = 1
    source: str = ""  # Empty for the shipped one.
    files: dict[str, str] = {}  # The SHA-256 of each installed file, by its path in the client's folder.
    pending: dict[str, str] = {}  # Likewise, of what an install was about to write.
    inputs: dict[str, str] = {}  # The SHA-256 of each source.
    settings: dict[str, list[Addition]] = {}
    folders: list[str] = []  # Those that we made.

    @classmethod
    def read(cls, path: Path) -> "Stamp | None":
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            return None

    def owns(self, name: str, content: bytes) -> bool:
        return sha256(content) in (self.files.get(name), self.pending.get(name))

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sha256_of(path: Path) -> str | None:
    try:
        return sha256(path.read_bytes()) if path.is_file() else None
    except OSError:
        return None
