"""The little that the analysis of a command line needs to know of the world."""

from dataclasses import dataclass

from supervisor.events import UNRESOLVED
from supervisor.text.paths import absolute


@dataclass(frozen=True, slots=True)
class Script:
    body: str
    folder: str


class Surroundings:
    """A world of which nothing is known. Observers subclass it."""

    home = ""
    knows_packages = True

    def canonical(self, path: str) -> str:
        return path

    def tree_of(self, path: str) -> str:
        """The work tree that holds `path`, or "" outside any project."""
        return ""

    def package_of(self, path: str, runner: str) -> str:
        """The root of the package that `runner` works on at `path`."""
        return self.tree_of(path)

    def is_room(self, folder: str) -> bool:
        return False

    def script(self, folder: str, launcher: str, task: str) -> Script | None:
        return None


def located(operand: str, cwd: str | None) -> str | None:
    """An operand as an absolute path, or None where that can't be known."""
    if not operand or UNRESOLVED in operand or "\0" in operand or (cwd is None and not operand.startswith("/")):
        return None
    return absolute(operand, cwd or "/")
