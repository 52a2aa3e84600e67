"""How a work tree differs from a commit, and whether it stays as it is while a command runs."""

import contextlib
import os
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from supervisor.events import UNKNOWN, FileEdited
from supervisor.observe import git, scans
from supervisor.observe.files import facts_of, require_listable
from supervisor.observe.git_process import GitError, run_git
from supervisor.proof.ranges import MAIN_BRANCHES
from supervisor.runners.file_kinds import is_scratch, kind_of
from supervisor.runners.registry import GENERATED_FOLDERS
from supervisor.text.errors import UserError
from supervisor.text.options import names
from supervisor.text.paths import relative

# A project that forgets to have git ignore one of these has not written what is in there.
_DEPENDENCY_FOLDERS = names("node_modules __pycache__ .venv venv")
_OUTPUT_FOLDERS = GENERATED_FOLDERS | names("coverage htmlcov out playwright-report test-results")
_MAIN_BRANCHES = ("origin/HEAD", *MAIN_BRANCHES)
_MAX_FILES_OF_A_BRANCH = 500
_MAX_WATCHED = 500  # Files that are looked at again and again while a command runs.


class Digests(NamedTuple):
    """The digests of a file in the commit that it is compared with, and on the disk."""

    before: str
    after: str


class Fork(NamedTuple):
    """The last commit that HEAD has in common with a branch."""

    branch: str
    commit: str


class TreeChanges(NamedTuple):
    """One look at a work tree. Commits are given by their ids, which are empty where there is none."""

    tree: str
    time: float  # When the look began.
    head: str
    base: str  # What the files are compared with: HEAD, or where the branch left another.
    files: dict[str, Digests]  # Those that differ from `base` or from HEAD, by path. Without git, all of them.
    untracked: frozenset[str] = frozenset()

    def as_edits(self) -> list[FileEdited]:
        files = sorted(self.files.items())
        return [FileEdited(path=path, tree=self.tree, before=before, after=after) for path, (before, after) in files]


def merge_base(tree: str, revision: str) -> str:
    """The commit at which HEAD left a revision that the user named. Raises UserError."""
    if not git.is_repository(tree):
        raise UserError(f"{tree} is no git repository, so it has no `{revision}`. Leave out `--since`.")
    try:
        commit = git.object_named(tree, f"{revision}^{{commit}}")
    except GitError:
        commit = ""
    if not commit:
        raise UserError(f"Git knows no commit `{revision}` here. Give `--since` a branch, a tag or a commit's id.")
    try:
        return run_git(tree, "merge-base", commit, "HEAD")[0]
    except GitError:
        problem = f"HEAD has no commit in common with `{revision}`."
        raise UserError(f"{problem} In a shallow clone, run `git fetch --unshallow` first.") from None


def fork_from_main(tree: str) -> Fork | None:
    """Where HEAD left the main branch. None in a repository that has no such branch."""
    for name in _MAIN_BRANCHES:
        with contextlib.suppress(UserError):
            return Fork(name, merge_base(tree, name))
    return None


def start_of_branch(tree: str) -> str | None:
    """The commit at which HEAD left the main branch. None where there is none, or too much has changed since."""
    fork = fork_from_main(tree)
    with contextlib.suppress(GitError):
        if fork and len(git.changed_between(tree, fork.commit, "HEAD")) <= _MAX_FILES_OF_A_BRANCH:
            return fork.commit
    return None


def look_at_tree(tree: str, base: str | None = None) -> TreeChanges:
    """Compare a tree's files with a commit, by default HEAD. An empty `base` has no files. Raises UserError."""
    began = time.time()
    if not git.is_repository(tree):
        require_listable(tree)
        paths = scans.walk(tree)
        files = _differences(tree, dict.fromkeys(paths, UNKNOWN))
        return TreeChanges(tree, began, head="", base="", files=files, untracked=frozenset(paths))
    try:
        status = git.status_of(tree)
        head = status.head.replace(git.NO_COMMIT_YET, "")
        if base is None:
            base = head
        in_base = {}
        if head and base != head:
            in_base = git.changed_between(tree, base or git.empty_tree(tree), head)
    except GitError as error:
        raise UserError(f"Git cannot tell what has changed in {tree}: {error.message}") from None

    dependencies = {path for path in status.untracked if _lies_in(_DEPENDENCY_FOLDERS, relative(path, tree))}
    in_head = {path: digest for path, digest in status.committed.items() if path not in dependencies}
    files = _differences(tree, in_head | in_base)
    for path in in_head.keys() & in_base.keys():  # One that is back at what `base` has still differs from HEAD.
        files.setdefault(path, Digests(in_base[path], facts_of(path).digest))
    return TreeChanges(tree, began, head=head, base=base, files=files, untracked=frozenset(status.untracked))


def _lies_in(folder_names: Collection[str], path_in_tree: str) -> bool:
    return any(folder in folder_names for folder in path_in_tree.split("/")[:-1])


def _differences(tree: str, committed: dict[str, str]) -> dict[str, Digests]:
    if len(committed) > scans.MAX_FILES:
        problem = f"{tree} has over {scans.MAX_FILES:,} changed or untracked files."
        raise UserError(f"{problem} Commit what is finished, and have git ignore what is generated.")
    differences = {}
    for path, before in committed.items():
        after = facts_of(path).digest
        is_no_file = os.path.islink(path) or os.path.isdir(path)  # Such as a submodule.
        if before != after and not is_no_file:
            differences[path] = Digests(before, after)
    return differences


class ContentWatch:
    """Tells whether a tree's content stayed what it was at a look. `matters` says which files checks are about."""

    def __init__(self, before: TreeChanges, matters: Callable[[str], bool]) -> None:
        self._before = before
        self._matters = matters

    def files_to_glance_at(self) -> list[str]:
        """The changed code. To see that a file was changed and put back, someone has to look in between."""
        before = self._before
        return [path for path in before.files if kind_of(path) == "code" and self._is_content(path, before)][
            :_MAX_WATCHED
        ]

    def changed_files(self) -> list[str]:
        """Look at the whole tree again, and return the files that differ. Raises UserError."""
        before = self._before
        after = look_at_tree(before.tree, before.base)
        changed = []
        for path in before.files.keys() | after.files.keys():
            if path in before.files:
                has_changed = facts_of(path).digest != before.files[path].after
            else:
                has_changed = after.files[path].before != after.files[path].after
            if has_changed and self._is_content(path, before) and self._is_content(path, after):
                changed.append(path)
        return changed

    def _is_content(self, path: str, look: TreeChanges) -> bool:
        """A check's own reports, caches and builds are not. They are untracked, and no code or in a folder for such."""
        if path in look.untracked:
            in_tree = relative(path, look.tree)
            is_hidden = in_tree.startswith(".")
            if kind_of(path) != "code" or is_hidden or is_scratch(in_tree) or _lies_in(_OUTPUT_FOLDERS, in_tree):
                return False
        return self._matters(path)
