"""The world of a live hook whose look at the disk has failed."""

from supervisor.observe.world import Disk, World
from supervisor.text.paths import inside


class BlindWorld(World):
    """It knows the session's project and nothing of any file, so that the guards still hear what a command says."""

    marks_unseen_edits_unsure = True

    def __init__(self, disk: Disk) -> None:
        self.home = disk.home
        self.searches = disk.searches
        self._project = disk.project

    def tree_of(self, path: str) -> str:
        if inside(path, self._project):
            return self._project
        return ""
