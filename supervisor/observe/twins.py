"""Whether a check ran in a copy of the tree that the session is changing, such as a scratch worktree."""

from collections.abc import Iterator

from supervisor.events import ABSENT, CallStarted, Step, Twin
from supervisor.observe.vantage import MAX_REFRESHED, Vantage
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.git import git_of
from supervisor.state.edits import Change
from supervisor.text.operands import operand_path
from supervisor.text.paths import inside, rebased


def twin_of(step: Step, call: CallStarted, vantage: Vantage) -> Twin | None:
    """None where the step's check ran in no copy, or in one that is known to differ."""
    assert step.check
    changes_by_tree: dict[str, list[Change]] = {}
    for change in vantage.state.edits.changes.values():
        if change.tree != step.check.tree and kind_of(change.path) != "prose" and not change.ignored:
            changes_by_tree.setdefault(change.tree, []).append(change)
    if not changes_by_tree or not step.cwd:
        return None

    world = vantage.world
    if world.live and world.is_folder(step.cwd):
        folder = world.tree_of(step.cwd)
        for tree, changes in changes_by_tree.items():
            if folder and folder != tree and _holds_the_same(folder, changes, vantage):
                return Twin(folder=folder, tree=tree, has_same_content=True)
        return None

    # It is gone, or we have no disk. A checkout holds what was committed when it was made.
    committed_at = vantage.state.history.committed_at
    for made_at, folder, tree in _checkouts_made(call, vantage):
        if inside(step.cwd, folder) and tree in changes_by_tree:
            is_same = all(change.point.position < committed_at < made_at for change in changes_by_tree[tree])
            return Twin(folder=folder, tree=tree, has_same_content=is_same)
    return None


def _holds_the_same(folder: str, changes: list[Change], vantage: Vantage) -> bool:
    if len(changes) > MAX_REFRESHED or all(change.present.digest == ABSENT for change in changes):
        return False
    for change in changes:
        if vantage.world.file(rebased(change.path, change.tree, folder)).digest != change.present.digest:
            return False
    return True


def _checkouts_made(call: CallStarted, vantage: Vantage) -> Iterator[tuple[int, str, str]]:
    """The position, folder and source tree of each `git worktree add` and `git clone`, the latest first."""
    state = vantage.state
    calls = [
        (state.position, call),
        *((other.position, other.event) for other in reversed(state.calls.recent.values())),
    ]
    for position, earlier in calls:
        for step in earlier.steps:
            if folder := _folder_checked_out_by(step):
                yield position, folder, vantage.world.tree_of(step.cwd or "")


def _folder_checked_out_by(step: Step) -> str | None:
    git = git_of(step)
    if git is None:
        return None
    operands = git.options.operands
    if git.verb == "clone" and len(operands) == 2 and ":" not in operands[0]:
        return operand_path(operands[1], git.cwd)
    if git.verb == "worktree" and operands[:1] == ["add"]:
        # The folder is the first operand, but for the name of a new branch.
        first = 2 if git.options.has("-b", "-B") and step.argv.index("add") + 1 < len(step.argv) - 2 else 1
        folders = [operand for operand in operands[1:] if operand.startswith(("/", "."))] or operands[first:]
        if folders:
            return operand_path(folders[0], git.cwd)
    return None
