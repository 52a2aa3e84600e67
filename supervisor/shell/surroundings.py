"""The little that the analysis of a command line needs to know of the world."""

import posixpath
from dataclasses import dataclass

USUAL_TEMP_FOLDER = "/tmp"


@dataclass(frozen=True, slots=True)
class Script:
    """The shell text behind a task, and the folder that it runs in."""

    body: str
    folder: str


class Surroundings:
    """The questions that the analysis asks of the world. This one knows nothing, and observers subclass it."""

    home = ""
    temp_folder = ""  # The session's `$TMPDIR`, where that is known.
    knows_packages = True  # False where `package_of` can tell no package from its work tree, as for a transcript.

    def canonical(self, path: str) -> str:
        """`path` with its symbolic links resolved, and spelled as on the disk."""
        return path

    def own_name(self, path: str) -> str:
        """Like `canonical`, but where `path` is itself a link, it is not followed."""
        folder, name = posixpath.split(path)
        return posixpath.join(self.canonical(folder), name)

    def tree_of(self, path: str) -> str:
        """The work tree that holds `path`, or "" outside any project."""
        return ""

    def package_of(self, path: str, runner: str) -> str:
        """The root of the package that `runner` works on at `path`."""
        return self.tree_of(path)

    def is_room(self, folder: str) -> bool:
        """Whether a folder is a task room."""
        return False

    def script(self, folder: str, launcher: str, task: str) -> Script | None:
        """The script that a launcher would run for a task from this folder, where that is known."""
        return None
