"""Planning changes to files, so that all can be checked and shown before any is made."""

from dataclasses import dataclass
from pathlib import Path

from supervisor.text.errors import UserError


@dataclass(frozen=True, slots=True)
class FileChange:
    """A planned change to one file. A content of None means that the file does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o600  # Used only if the file is new.


class Drafts:
    """A view of files as they will be once the changes planned so far are made. It never writes to the disk."""

    def __init__(self) -> None:
        self.by_path: dict[Path, FileChange] = {}

    def read(self, path: Path) -> bytes | None:
        """Return the file's planned content, or None if it will not exist. Raises UserError if it cannot be read."""
        if path not in self.by_path:
            content = _read_from_disk(path)
            self.by_path[path] = FileChange(path, before=content, after=content)
        return self.by_path[path].after

    def write(self, path: Path, content: bytes | None) -> None:
        """Plan that the file gets this content, or with None that it is removed."""
        self.read(path)  # This notes what is on the disk.
        self.by_path[path] = FileChange(path, before=self.by_path[path].before, after=content)

    @property
    def changes(self) -> list[FileChange]:
        """The planned changes that make a difference."""
        return [change for change in self.by_path.values() if change.before != change.after]


def _read_from_disk(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Nothing was changed. Mend that, then run this again.") from None
