"""Looking at which branch is checked out. It reads git's files and starts no process, since hooks wait for it.

Most hooks take no look. One is taken where a session or a turn starts or ends, since the user may have switched in
between, after a call that may have switched, and before a call that a guard with a `branch` may hold.
"""

import os
import re
from collections.abc import Iterable, Iterator

from supervisor.events import BranchSeen, CallEnded, Event, Prompted, SessionStarted, Stopping
from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.observe.reftable import head_in_reftables
from supervisor.observe.world import Disk
from supervisor.state.session import Session
from supervisor.text.paths import inside

_BRANCHES = "refs/heads/"
_HEAD_OF_REFTABLES = "refs/heads/.invalid"  # What the file HEAD names where the real one is in a table.
_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
# A rebase detaches HEAD, and keeps in one of these the branch that it works on.
_REBASED_BRANCH_FILES = ("rebase-merge/head-name", "rebase-apply/head-name")


def branch_of(tree: str) -> str | None:
    """The branch that a repository has checked out or is rebasing. Empty for none, and None if that cannot be read."""
    folder = git.git_folder(tree)
    ref = _head_in(folder)
    if ref == "":
        rebased = (text_of(f"{folder}/{name}", git.MAX_POINTER) for name in _REBASED_BRANCH_FILES)
        ref = next(filter(None, rebased), "").strip()
    if ref is None:
        return None
    if not ref.startswith(_BRANCHES):
        return ""
    return ref.removeprefix(_BRANCHES)


def look_at_branches(subject: Event, state: Session, disk: Disk) -> Iterator[BranchSeen]:
    """Say which branches are checked out where an event makes that matter, unless the state knows already."""
    found: dict[str, BranchSeen] = {}
    for path in _paths_of_interest(subject, state):
        repository = git.enclosing_repository(disk.canonical(path))
        if repository:
            tree = repository
            branch = branch_of(repository)
        else:
            tree = path
            branch = ""
        known_tree = state.branches.tree_of(path)
        if path == state.context.project:  # It may lie in a repository that is no project, such as one of dotfiles.
            tree = path
        elif inside(known_tree, tree):  # Where they differ, a repository inside this one is gone.
            tree = known_tree
        if tree not in state.branches.by_tree or state.branches.by_tree[tree] != branch:
            found[tree] = BranchSeen(tree=tree, branch=branch)
    return iter(found.values())


def _paths_of_interest(subject: Event, state: Session) -> Iterable[str]:
    project = state.context.project
    if not project:
        return ()
    if isinstance(subject, SessionStarted | Prompted | Stopping):
        return (project,)
    if isinstance(subject, CallEnded) and _may_have_switched(subject, state):
        return (project,)
    return ()


def _may_have_switched(end: CallEnded, state: Session) -> bool:
    if state.context.project not in state.branches.by_tree:
        return True  # The session has moved to another project.
    call = state.calls.open.get(end.call)
    if call is None:
        return False
    return any(step.effect != "looks" and step.argv[0] in ("git", "gh", "glab") for step in call.event.steps)


def _head_in(git_folder: str) -> str | None:
    """The full name of the ref that HEAD points to. Empty where it is detached."""
    path = f"{git_folder}/HEAD"
    if os.path.islink(path):  # With `core.preferSymlinkRefs`.
        return os.readlink(path)
    text = (text_of(path, git.MAX_POINTER) or "").strip()
    if _COMMIT_ID.fullmatch(text):
        return ""
    if not text.startswith("ref:"):
        return None
    ref = text.removeprefix("ref:").strip()
    if ref == _HEAD_OF_REFTABLES:
        return head_in_reftables(f"{git_folder}/reftable")
    return ref
