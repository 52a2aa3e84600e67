"""The types in which an adapter hands over a client's past sessions for import."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Transcript:
    """The files in which a client has recorded one session."""

    client: str
    project: str  # The folder in which the session began.
    files: list[Path]  # The session's own file, then those of its subagents.

    @property
    def size(self) -> int:
        """The bytes in all its files."""
        return sum(file.stat().st_size for file in self.files)


@dataclass(slots=True)
class ReadingStats:
    """What an adapter counts while it reads transcripts."""

    skipped_lines: int = 0  # Lines that were no valid record.
