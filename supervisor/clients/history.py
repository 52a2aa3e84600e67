"""A client's transcripts of past sessions."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Transcript:
    """A session's own file, then those of its subagents."""

    client: str
    project: str
    files: list[Path]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)


@dataclass(slots=True)
class ReadingStats:
    skipped_lines: int = 0
