"""The slow questions about a work tree, answered as events. They are asked in the worker."""

import os

from supervisor.events import FoundCheck, ProjectSeen, TreeSeen
from supervisor.observe import git
from supervisor.observe.commit_hooks import checks_in_hook
from supervisor.observe.discovery import find_checks
from supervisor.observe.git_process import GitError
from supervisor.observe.reach import analysed
from supervisor.observe.world import Disk
from supervisor.runners.file_kinds import kind_of
from supervisor.text.paths import inside

MAX_LISTED = 200  # How many files each list of an event has, beyond those that were asked about.
# What git leaves in its folder while a merge or the like waits for a commit.
MID_MERGE = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def describe_project(tree: str, paths: list[str], proven: list[FoundCheck], home: str) -> ProjectSeen:
    """Find out which of these files git ignores, and which checks their packages have beside the `proven` ones."""
    if not os.path.isdir(tree):
        return ProjectSeen(tree=tree, gone=True)
    try:
        ignored = git.ignored_among(tree, paths)
    except GitError:  # It fails for a path in a submodule or behind a link. A broken git shows in the other looks.
        ignored = []
    declared = find_checks(tree, [path for path in paths if kind_of(path) != "prose"], home)
    disk = Disk(home, tree)
    checks = [analysed(found, disk) for found in [*proven, *declared]]
    repository = ""
    if git.is_repository(tree):
        repository = git.repository_of(tree)
    return ProjectSeen(
        tree=tree, paths=tuple(paths), ignored=tuple(ignored), checks=tuple(checks), repository=repository
    )


def describe_tree(tree: str, of_interest: list[str], home: str) -> TreeSeen:
    """Ask git what is staged, modified and untracked. Long lists keep what lies under `of_interest`."""
    status = git.status_of(tree)
    named = set(of_interest)
    folders = [path for path in of_interest[:MAX_LISTED] if os.path.isdir(path)]

    def least_important_last(path: str) -> tuple[bool, bool]:
        in_a_named_folder = any(inside(path, folder) for folder in folders)
        return path not in named, not in_a_named_folder

    def shortened(paths: list[str]) -> tuple[str, ...]:
        if len(paths) > MAX_LISTED:
            paths = sorted(paths, key=least_important_last)
        return tuple(paths[: MAX_LISTED + len(named)])

    git_folder = git.git_folder(tree)
    hook_steps = checks_in_hook(tree, home, "pre-commit")
    return TreeSeen(
        tree=tree,
        staged=shortened(status.staged),
        modified=shortened(status.modified),
        untracked=shortened(status.untracked),
        committed=tuple((path, status.committed[path]) for path in of_interest if path in status.committed),
        indexed=tuple((path, status.indexed[path]) for path in of_interest if path in status.indexed),
        stashes=status.stashes,
        merging=any(os.path.exists(f"{git_folder}/{name}") for name in MID_MERGE),
        hook_checks=bool(hook_steps),
        hook_steps=hook_steps,
    )
