"""Which branch each work tree had checked out when it was last looked at."""

from dataclasses import dataclass, field

from supervisor.events import BranchSeen
from supervisor.state.calls import put_bounded
from supervisor.text.paths import upwards


@dataclass(slots=True)
class SeenBranches:
    """A branch is a name, empty for a detached HEAD or a folder outside git, or None where it is not known."""

    by_tree: dict[str, str | None] = field(default_factory=dict)

    def add(self, seen: BranchSeen) -> None:
        put_bounded(self.by_tree, seen.tree, seen.branch)

    def tree_of(self, path: str) -> str:
        """The innermost of the trees that were looked at which is or holds a path. Empty where none does."""
        return next((folder for folder in upwards(path) if folder in self.by_tree), "")

    def checked_out_in(self, path: str) -> str | None:
        return self.by_tree.get(self.tree_of(path))
