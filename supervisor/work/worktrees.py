"""Finds the work tree in which a phase's code is written, and says which commit it holds."""

import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from supervisor.files.places import tilde
from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.observe.git_process import GitError, run_git
from supervisor.runners.file_kinds import kind_of
from supervisor.text.errors import UserError
from supervisor.text.wording import listed, one_line
from supervisor.work.history import WorkVersion

_MAX_LISTED_FILES = 3


def find_worktree(usual_place: Path, project: Path, briefs: Iterable[Path]) -> str:
    """The worktree at its usual place, else one that a brief names by its absolute path, else the project itself."""
    tree = git.enclosing_repository(str(project))
    if not tree:
        raise UserError(f"{tilde(project)} is in no git repository, so there are no commits to verify")
    try:
        entries = run_git(tree, "worktree", "list", "--porcelain")[0].split("\n")
    except GitError as error:
        raise _unreadable(tree, error) from None
    worktrees = [entry.removeprefix("worktree ") for entry in entries if entry.startswith("worktree ")]
    if os.path.realpath(usual_place) in worktrees:
        return os.path.realpath(usual_place)
    text = "\n".join(text_of(str(brief)) or "" for brief in briefs)
    # The first is the main tree, whose path a brief may name for any reason. Of two that nest, the inner one is meant.
    for worktree in sorted(worktrees[1:], key=len, reverse=True):
        if worktree != tree and re.search(rf"{re.escape(worktree)}(?!\.?[\w-])", text):
            return worktree
    return tree


def committed_version(worktree: str) -> WorkVersion:
    """The commit that a work tree holds. Raises UserError if it holds more, since a merge would leave that behind."""
    if not git.is_repository(worktree):
        raise UserError(f"the worktree {tilde(worktree)} is gone. Put it back with `git worktree add`, on its branch")
    try:
        status = git.status_of(worktree)
    except GitError as error:
        raise _unreadable(worktree, error) from None
    new_code = [path for path in status.untracked if kind_of(path) == "code"]  # Checks leave other files behind.
    if uncommitted := sorted({*status.staged, *status.modified, *new_code}):
        names = listed((os.path.relpath(path, worktree) for path in uncommitted), _MAX_LISTED_FILES)
        raise UserError(f"{tilde(worktree)} has changes that are not committed, in {names}. Commit or remove them")
    if status.head == git.NO_COMMIT_YET:
        raise UserError(f"{tilde(worktree)} has no commit")
    return WorkVersion(worktree=worktree, commit=status.head, since=_last_move_of_head(worktree))


def have_same_files(old: WorkVersion, new: WorkVersion) -> bool:
    """Whether two commits hold the same, as they do after a reword or a squash."""
    if old.commit == new.commit:
        return True
    try:
        old_tree, new_tree = (git.object_named(new.worktree, f"{each.commit}^{{tree}}") for each in (old, new))
    except GitError as error:
        raise _unreadable(new.worktree, error) from None
    return old_tree == new_tree


def head_of(project: Path) -> str:
    """The commit that a project has checked out. Empty where git knows none."""
    try:
        return git.object_named(str(project), "HEAD")
    except GitError:
        return ""


def _last_move_of_head(worktree: str) -> float:
    try:
        return os.stat(f"{git.git_folder(worktree)}/logs/HEAD").st_mtime
    except OSError:  # It keeps no such log, so all that we know is the present.
        return time.time()


def _unreadable(tree: str, error: GitError) -> UserError:
    return UserError(f"git cannot read {tilde(tree)}: {one_line(error.message)}")
