"""Changes to files, planned before any is made."""

from dataclasses import dataclass
from pathlib import Path

from supervisor.text.errors import UserError


@dataclass(frozen=True, slots=True)
class FileChange:
    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o600  # For a new file.


class Drafts:
    """Files as they will be once the changes so far are made."""

    def __init__(self) -> None:
        self.by_path: dict[Path, FileChange] = {}

    def read(self, path: Path) -> bytes | None:
        if path not in self.by_path:
            try:
                content = path.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                content = None
            except OSError as error:
                raise UserError(
                    f"{path}: {error.strerror}. Nothing was changed. Mend that, then run this again."
                ) from None
            self.by_path[path] = FileChange(path, content, content)
        return self.by_path[path].after

    def write(self, path: Path, content: bytes | None) -> None:
        self.read(path)
        self.by_path[path] = FileChange(path, self.by_path[path].before, content)

    @property
    def changes(self) -> list[FileChange]:
        return [change for change in self.by_path.values() if change.before != change.after]
