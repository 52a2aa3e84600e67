"""All that this package needs to know of a tree. The disk, a transcript and a test each provide it in their own way."""

from collections.abc import Hashable, Mapping
from typing import Literal, Protocol

# Whether a verdict can depend on a file. `no` is said only with proof, and whatever is in doubt is `maybe`.
Sight = Literal["yes", "no", "maybe"]


class ProjectFiles(Protocol):
    """The files of one work tree. All paths are absolute."""

    root: str

    def versions(self) -> Mapping[str, Hashable]:
        """Every file that git does not ignore, with a token that changes when its content does."""

    def text_of(self, path: str) -> str | None:
        """The text of a file, or None where it is unreadable or huge. It is asked for when an answer needs it."""
