"""What one step of a call would take, in the terms that an observer needs to go and look."""

from typing import Literal, NamedTuple

from supervisor.events import Exposure, Harm, Sweep

UNCOMMITTED: tuple[Exposure, ...] = ("modified", "staged")
# What is only staged outlives its file, in the index.
ON_DISK_ALONE: tuple[Exposure, ...] = ("modified", "untracked", "ignored", "unversioned", "unpushed")
WHOLE_WORK_TREE = Sweep(roots=())


class Hazard(NamedTuple):
    """The files that one step may destroy or stage. A call has at most one hazard for each step and harm."""

    step: int
    harm: Harm
    sweep: Sweep  # Which files. With no roots, all in the work tree.
    exposures: tuple[Exposure, ...]  # Which of those it takes, by how git keeps them.

    # The rest is for what git does.
    git_folder: str = ""  # Where it runs.
    submodules: Literal["no", "too", "only"] = "no"  # Whether it goes into them.
    enters_new_folders: bool = True  # `git clean` without `-d` does not.
    stash: str = ""  # The one that it drops.
    may_be_a_branch: bool = False  # As in `git checkout main`, where only the disk tells.

    @property
    def place(self) -> str:
        """Where the look is taken."""
        return self.git_folder or self.sweep.roots[0]

    @property
    def is_blanket(self) -> bool:
        """Whether git is to take all that it finds, so that the agent may not know what that is."""
        return bool(self.git_folder) and self.sweep.roots in ((), (self.git_folder,)) and not self.sweep.picked
