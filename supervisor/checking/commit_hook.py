"""What is different when git runs `supervisor check` as a hook of a commit."""

import os
from typing import NamedTuple

from supervisor.checking.session import CheckSession
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.runners.file_kinds import kind_of, sets_checks
from supervisor.text.errors import UserError
from supervisor.text.paths import inside


class PendingCommit(NamedTuple):
    """The files of a commit that is being made."""

    staged: frozenset[str]
    unstaged: frozenset[str]  # Those that the work tree has with another content than the commit will.


def commit_under_way(tree: str, index_file: str) -> PendingCommit | None:
    """The commit whose hook was given this `GIT_INDEX_FILE`, if it is one of this tree. Raises UserError.

    `git commit -a` and `git commit FILE` give their hooks an index of their own, so the usual one does not tell.
    """
    if not index_file or not git.is_repository(tree):
        return None
    index_file = os.path.realpath(os.path.join(tree, index_file))
    if not inside(index_file, os.path.realpath(git.git_folder(tree))):
        return None
    try:
        status = git.status_of(tree, index_file=index_file)
    except GitError as error:
        raise UserError(f"Git cannot tell what goes into this commit: {error.message}") from None
    return PendingCommit(frozenset(status.staged), unstaged=frozenset([*status.modified, *status.untracked]))


def partly_staged_code(session: CheckSession, commit: PendingCommit) -> list[str]:
    """The files of which the checks would see another content than the one that is committed."""
    return sorted(path for path in commit.staged & commit.unstaged if _steers_checks(session, path))


def code_left_out(session: CheckSession, commit: PendingCommit) -> list[str]:
    """The changes that the checks see, and that the commit lacks."""
    return sorted(path for path in commit.unstaged - commit.staged if _steers_checks(session, path))


def _steers_checks(session: CheckSession, path: str) -> bool:
    is_change = path in session.changes.files or path not in session.changes.untracked  # Not so in `node_modules`.
    return is_change and (kind_of(path) == "code" or sets_checks(path)) and session.matters(path)
