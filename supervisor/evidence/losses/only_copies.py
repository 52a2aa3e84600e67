"""Which unsaved files a step would really lose: not the session's own, nor those kept elsewhere."""

from collections.abc import Iterable

from supervisor.events import ABSENT, CallStarted, Unsaved
from supervisor.evidence.losses.hazard import UNCOMMITTED, Hazard
from supervisor.evidence.losses.kept_copies import KeptCopies
from supervisor.evidence.staging import git_steps
from supervisor.runners.file_kinds import is_scratch
from supervisor.state.calls import CLOCK_SLACK, Call
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.options import names
from supervisor.text.paths import relative

# Git refuses these over changes that they would touch. So what they leave in a conflict is all git's own making.
_MERGING_VERBS = names("merge pull rebase cherry-pick revert")


def only_copies(state: Session, call: CallStarted, hazard: Hazard, unsaved: Iterable[Unsaved]) -> list[Unsaved]:
    shell_calls = [earlier for earlier in state.calls.recent.values() if earlier.event.steps]
    merges = [earlier for earlier in shell_calls if _merges(earlier)]
    kept = KeptCopies(call, hazard, shell_calls)
    lost = []
    for file in unsaved:
        if change := state.edits.changes.get(file.path):
            is_own = _holds_only_own_work(state, change, file) and not _is_taken_unawares(state, change, hazard)
        elif file.exposure in UNCOMMITTED:
            is_own = any(_ran_at(state, merge, file.written) for merge in merges)
        else:
            is_own = _was_made_by_a_command(state, file, shell_calls)
        if not is_own and not kept.has(file) and not _is_deleted_knowingly(state, call.agent, file, hazard):
            lost.append(file)
    return lost


def _holds_only_own_work(state: Session, change: Change, file: Unsaved) -> bool:
    """Whether all that sets a file apart from git's copy, or from nothing, was written by the session."""
    was_only_moved_here = file.in_git in ("", ABSENT) and 0 < file.born < state.began_at - CLOCK_SLACK
    if was_only_moved_here:
        return False
    is_own_so_far = False
    for version in change.versions:
        if version.digest in (ABSENT, file.in_git):
            is_own_so_far = True
        elif version.cause == "outside":
            is_own_so_far = False
        if is_own_so_far and version.digest == file.digest:
            return True
    # A later command of the session's may have written more into a file that git ignores, where no scan looks.
    return change.created and file.exposure == "ignored"


def _is_taken_unawares(state: Session, change: Change, hazard: Hazard) -> bool:
    """`git reset --hard` names no file, so it is no sign that the agent means to give up work that it was asked for."""
    if not hazard.is_blanket or hazard.harm == "drop" or is_scratch(relative(change.path, change.tree)):
        return False
    return hazard.harm == "discard" or change.point.position < state.turn_started_at


def _was_made_by_a_command(state: Session, file: Unsaved, shell_calls: list[Call]) -> bool:
    """For a file of which the log has no edit: one that git ignores, or one outside the project."""
    if file.exposure == "stashed":
        return False
    return file.path in state.edits.created_elsewhere or any(_ran_at(state, call, file.born) for call in shell_calls)


def _merges(call: Call) -> bool:
    commands = [git for _, git in git_steps(call.event)]
    brings_back_a_stash = any(git.verb == "stash" or git.options.has("--autostash") for git in commands)
    return not brings_back_a_stash and any(git.verb in _MERGING_VERBS for git in commands)


def _ran_at(state: Session, call: Call, moment: float) -> bool:
    """Whether a call was running at a time in seconds. One whose background task goes on has not ended."""
    assert call.end
    goes_on = call.end.task in state.calls.tasks
    return call.window.start <= moment and (goes_on or moment <= call.window.end)


def _is_deleted_knowingly(state: Session, agent: str, file: Unsaved, hazard: Hazard) -> bool:
    """Whether the agent names a file that it has read whole, such as a plan that is done. It could write it again."""
    is_named = hazard.harm == "delete" and file.path in hazard.sweep.roots
    change = state.edits.changes.get(file.path)
    if change and change.created:  # Its maker is taken to know it, which after a `mv` is not so.
        return False
    knowledge = state.reads.of(agent, file.path)
    return is_named and knowledge is not None and knowledge.digest == file.digest and not knowledge.unread()
