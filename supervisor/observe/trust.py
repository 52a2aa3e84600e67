"""Telling the repository that the user trusted from another that has taken its path, or that claims to be it.

To trust a repository is to put a random mark into git's own folder, which no clone brings along and which outlasts
any rewriting of history. A plain folder has no such place, and is known by when it was made.
"""

import contextlib
import os
import secrets
from pathlib import Path

from supervisor.events import Trusted
from supervisor.files.atomic import replace_atomically
from supervisor.observe import git
from supervisor.observe.birth_times import birth_time
from supervisor.observe.files import signature_of, text_of
from supervisor.state.global_state import Grant

MARK_FILE = "supervisor-id"
_MARK_BYTES = 16
_MAX_NOTE_BYTES = 4096  # Of a file that holds a mark or a path.


def grant_trust(project: str, digest: str) -> Trusted:
    """Mark a project's repository, and return the event that trusts it with the policy of this digest."""
    repository = git.repository_of(project)
    if os.path.isfile(f"{repository}/HEAD") and git.is_repository(project) and not _mark_of(repository):
        with contextlib.suppress(OSError):  # One that is read-only is known as a plain folder is.
            replace_atomically(Path(repository, MARK_FILE), secrets.token_hex(_MARK_BYTES).encode(), mode=0o644)
    identity = _birth_stamp_of(repository)
    if git.is_repository(project):
        identity = _mark_of(repository) or identity
    return Trusted(repository=repository, digest=digest, identity=identity, tree=project)


def is_grant_for(grant: Grant, project: str) -> bool:
    """Whether trust that was given to the path of a project's repository was given to this very project."""
    trust = grant.event
    repository = trust.repository
    if not trust.identity:
        # Version 0.1.0 kept only the path. What was made there since cannot be what the user meant.
        is_newer = (birth_time(repository) or 0) > grant.time
        is_kept_apart = os.path.basename(repository) != ".git"  # As a submodule's is. It does not name its tree.
        return not is_newer and (is_kept_apart or main_tree_of(project) != "")
    is_same = trust.identity == _mark_of(repository) or trust.identity == _birth_stamp_of(repository)
    return is_same and (project == trust.tree or _is_tree_of(repository, project))


def main_tree_of(project: str) -> str:
    """The tree that a worktree was made from, or that tree itself. Empty for any other folder."""
    repository = git.repository_of(project)
    if os.path.basename(repository) == ".git" and _is_tree_of(repository, project):
        return os.path.dirname(repository)
    return ""


def _is_tree_of(repository: str, project: str) -> bool:
    """Whether a repository knows of a tree. Any unpacked archive may have a `.git` that names a trusted repository."""
    if repository == f"{project}/.git":
        return True
    own_folder = os.path.realpath(git.git_folder(project))
    if os.path.dirname(own_folder) != f"{repository}/worktrees":
        return False
    way_back = (text_of(f"{own_folder}/gitdir", _MAX_NOTE_BYTES) or "").strip()
    return os.path.realpath(os.path.join(own_folder, os.path.dirname(way_back))) == project


def _mark_of(repository: str) -> str:
    return (text_of(f"{repository}/{MARK_FILE}", _MAX_NOTE_BYTES) or "").strip()


def _birth_stamp_of(folder: str) -> str:
    """What tells a folder with no mark from a later one at its path. The log keeps this text."""
    if born := birth_time(folder):
        return f"made at {born}"
    signature = signature_of(folder)
    if signature is None:
        return "inode None"
    return f"inode {signature.inode}"
