"""Looking at which branch is checked out. It reads git's files and starts no process, since hooks wait for it.

Most hooks take no look. One is taken where a session or a turn starts or ends, since the user may have switched in
between, after a call that may have switched, and before a call that a guard with a `branch` may hold.
"""

import os
import re
from collections.abc import Iterator

from supervisor.events import (
    UNKNOWN,
    BranchSeen,
    CallEnded,
    CallStarted,
    Event,
    FileSeen,
    Prompted,
    SessionStarted,
    Stopping,
)
from supervisor.evidence.guards import guarded_acts
from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.observe.reftable import head_in_reftables
from supervisor.observe.world import Disk
from supervisor.shell.switching import switch_of
from supervisor.state.session import Session
from supervisor.text.paths import inside

_MAX_LOOKS = 32  # For one hook.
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


def look_at_branches(subject: Event, state: Session, disk: Disk) -> list[Event]:
    """Say which branches are checked out where an event makes that matter, unless the state knows already."""
    if isinstance(subject, CallStarted):
        return _look_for_guards(subject, state, disk)
    is_due = isinstance(subject, SessionStarted | Prompted | Stopping)
    if isinstance(subject, CallEnded):
        is_due = _may_have_switched(subject, state)
    if is_due and state.context.project:
        return list(_news_of([state.context.project], state, disk))
    return []


def _look_for_guards(call: CallStarted, state: Session, disk: Disk) -> list[Event]:
    guards = [guard for guard in state.policy.guards if guard.branch]
    places = [act.place for guard in guards for act in guarded_acts(guard, state, call) if act.place]
    if not places:
        return []
    switches = [switch for step in call.steps if (switch := switch_of(step))]
    places += [switch.folder for switch in switches if switch.folder and not switch.makes_tree]
    evidence: list[Event] = list(_news_of(places, state, disk))
    for path in [switch.or_restores for switch in switches[:_MAX_LOOKS] if switch.or_restores]:
        if path not in state.files and not disk.lacks(path):  # So that `git checkout README.md` is taken for no switch.
            evidence.append(FileSeen(path=path, digest=UNKNOWN if disk.is_folder(path) else disk.file(path).digest))
    return evidence


def _news_of(paths: list[str], state: Session, disk: Disk) -> Iterator[BranchSeen]:
    found: dict[str, str | None] = {}  # By tree.
    for path in list(dict.fromkeys(paths))[:_MAX_LOOKS]:
        repository = git.enclosing_repository(disk.canonical(path))
        tree = _name_for_tree(path, repository, state)
        if tree in found:
            continue
        found[tree] = branch_of(repository) if repository else ""
        if tree not in state.branches.by_tree or state.branches.by_tree[tree] != found[tree]:
            yield BranchSeen(tree=tree, branch=found[tree])


def _name_for_tree(path: str, repository: str, state: Session) -> str:
    """The folder under which the state will look for the branch of a path. Nearly always it is the repository."""
    if not inside(path, repository):  # There is none, or it lies behind a link.
        return path
    # A project may lie in a repository of dotfiles, and a repository that we knew inside this one may be gone.
    nearer = [folder for folder in (state.context.project, state.branches.tree_of(path)) if inside(path, folder)]
    return max([repository, *nearer], key=len)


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
