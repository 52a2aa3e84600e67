"""The dated record of what `prune` has done and not undone, from which a later report tells what that saved.

Each record lies in the archive's entry for that change, and goes with it at a restore.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from supervisor.files.atomic import write_atomically

SAVING_NOTE = "saving.json"


class Saving(BaseModel, frozen=True):
    """One facet that was pruned or demoted. Its fields are a stored format."""

    time: float
    action: Literal["prune", "demote"]
    path: str
    kind: str
    name: str
    client: str  # Empty for any,
    project: str  # as is this.
    tokens: int  # That each session in its reach no longer pays.

    def write_to(self, entry_folder: Path) -> None:
        write_atomically(entry_folder / SAVING_NOTE, self.model_dump_json(indent=1).encode() + b"\n")


def list_savings(archive: Path) -> list[Saving]:
    """The changes that still hold, the oldest first. Those of version 0.1.0 have no record."""
    savings = []
    for note in archive.glob(f"*/{SAVING_NOTE}"):
        try:
            savings.append(Saving.model_validate_json(note.read_bytes()))
        except (OSError, ValidationError):
            continue  # The facet can be restored without it.
    return sorted(savings, key=lambda saving: saving.time)
