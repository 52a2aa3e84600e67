"""Which of the unsaved files that a step takes would really be lost.

Not those that the session made itself, nor those of which an earlier command or the conversation has a copy.
"""

from collections.abc import Iterable

from supervisor.events import ABSENT, CallStarted, Step, Unsaved
from supervisor.evidence.hazards import Hazard, stash_action, stashed_exposures
from supervisor.evidence.staging import git_steps, selects, stages
from supervisor.runners.file_kinds import is_scratch
from supervisor.shell.git import GitCommand, git_of
from supervisor.state.calls import Call, window_of
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.operands import operand_path
from supervisor.text.options import names
from supervisor.text.paths import inside, is_pattern, matches_glob, relative

_COPIERS = names("cp mv rsync scp")
_ARCHIVERS = names("tar zip 7z")
_WHOLE_DISK = "/"  # In place of a work tree, where the files at hand are known to lie in the right one.


def only_copies(state: Session, call: CallStarted, hazard: Hazard, unsaved: Iterable[Unsaved]) -> list[Unsaved]:
    """The files that a hazard takes, less those that are the session's own or are kept elsewhere."""
    shell_calls = [earlier for earlier in state.calls.recent.values() if earlier.event.steps]
    keepers = [earlier for earlier in shell_calls if any(_may_keep(step) for step in earlier.event.steps)]
    done_in_line = _surely_done_before(call, hazard.step)
    lost = []
    for file in unsaved:
        is_kept = (
            _is_kept_by_git(file, hazard, call, done_in_line)
            or any(_copies(step, file) for step in done_in_line)
            or _was_kept_earlier(file, keepers)
            or _is_deleted_knowingly(state, call.agent, file, hazard)
        )
        if not is_kept and not _is_own(state, file, hazard, shell_calls):
            lost.append(file)
    return lost


# What the session made


def _is_own(state: Session, file: Unsaved, hazard: Hazard, shell_calls: list[Call]) -> bool:
    change = state.edits.changes.get(file.path)
    if change:
        return _holds_only_own_work(change, file) and not _is_taken_unawares(state, change, hazard)
    if file.exposure in ("modified", "staged", "stashed"):
        return False
    if file.path in state.edits.created_elsewhere:
        return True
    return any(_ran_at(state, earlier, file.born) for earlier in shell_calls)


def _holds_only_own_work(change: Change, file: Unsaved) -> bool:
    """Whether all that sets a file apart from git's copy, or from nothing, was written by the session."""
    is_at_base = False
    for version in change.versions:
        if version.digest in (ABSENT, file.in_git):
            is_at_base = True
        elif version.cause == "outside":
            is_at_base = False
        if is_at_base and version.digest == file.digest:
            return True
    # A later command of the session's may have written more into a file that git ignores, where no scan looks.
    return change.created and file.exposure == "ignored"


def _is_taken_unawares(state: Session, change: Change, hazard: Hazard) -> bool:
    """`git reset --hard` names no file, so it is no sign that the agent means to give up work that it was asked for."""
    if not hazard.is_blanket or hazard.harm == "drop" or is_scratch(relative(change.path, change.tree)):
        return False
    return hazard.harm == "discard" or change.point.position < state.turn_started_at


def _ran_at(state: Session, call: Call, moment: float) -> bool:
    assert call.end
    window = window_of(began=call.began, ended=call.ended, seconds=call.end.seconds)
    goes_on = call.end.task in state.calls.tasks
    return window.start <= moment and (goes_on or moment <= window.end)


# What was kept


def _is_deleted_knowingly(state: Session, agent: str, file: Unsaved, hazard: Hazard) -> bool:
    """Whether the agent names a file that it has read whole, such as a plan that is done. It could write it again."""
    is_named = hazard.harm == "delete" and file.path in hazard.sweep.roots
    knowledge = state.reads.of(agent, file.path)
    return is_named and knowledge is not None and knowledge.digest == file.digest and not knowledge.unread()


def _surely_done_before(call: CallStarted, step_index: int) -> list[Step]:
    """The earlier steps of a line that have done their work whenever this one runs."""
    if not call.steps:
        return []
    only_if = call.steps[step_index].only_if
    done = []
    for index, step in enumerate(call.steps[:step_index]):
        may_well_fail = step.argv[0] == "git" and "commit" in step.argv  # At a hook.
        is_not_in_doubt = step.runs == "always" and index not in only_if.failed and not may_well_fail
        if index in only_if.passed or is_not_in_doubt:
            done.append(step)
    return done


def _is_kept_by_git(file: Unsaved, hazard: Hazard, call: CallStarted, done: list[Step]) -> bool:
    """Follow a file through the git commands of a line: into the index, a commit, a stash or a patch, and back."""
    is_tracked = file.exposure in ("modified", "staged")
    is_staged = file.exposure == "staged"
    is_stashed = False
    for index, git in git_steps(call):
        if index >= hazard.step:
            break
        if stash_action(git) in ("pop", "clear"):
            is_stashed = False
        if call.steps[index] not in done:
            continue
        if file.exposure != "ignored" and stages(git, file.path, _WHOLE_DISK, tracked=is_tracked):
            is_staged = True
        elif stash_action(git) == "push" and _stashes(git, file):
            is_stashed = True
        elif (git.verb == "commit" and _commits(git, file, is_staged=is_staged, is_tracked=is_tracked)) or (
            is_tracked and _writes_patch(call.steps[index])
        ):
            return True

    own_git = git_of(call.steps[hazard.step]) if call.steps else None
    if own_git and stash_action(own_git) == "drop":
        return False
    if hazard.harm == "discard" and "staged" in hazard.exposures:
        return is_stashed or not (is_tracked or is_staged)  # A reset leaves an untracked file alone.
    return is_stashed or (is_staged and "staged" not in hazard.exposures and file.exposure != "staged")


def _stashes(push: GitCommand, file: Unsaved) -> bool:
    pathspecs = push.options.after_dashes or []
    if push.options.operands[:1] == ["push"]:
        pathspecs = push.options.operands[1:]
    is_selected = not pathspecs or selects(push, pathspecs, file.path, _WHOLE_DISK)
    return is_selected and file.exposure in stashed_exposures(push)


def _commits(commit: GitCommand, file: Unsaved, *, is_staged: bool, is_tracked: bool) -> bool:
    if commit.options.has("--dry-run"):
        return False
    if commit.options.operands:
        return selects(commit, commit.options.operands, file.path, _WHOLE_DISK)
    return is_staged or (is_tracked and commit.options.has("-a", "--all"))


def _writes_patch(step: Step) -> bool:
    git = git_of(step)
    return git is not None and git.verb == "diff" and bool(step.writes) and not git.options.has("--stat", "--name-only")


def _copies(step: Step, file: Unsaved) -> bool:
    """Whether a step copies, moves or archives a file, or a folder that holds it."""
    program, *args = step.argv
    sources: Iterable[str] = ()
    if program in _COPIERS:
        sources = step.opens
    elif program in _ARCHIVERS and not any(word.lstrip("-").startswith(("x", "t")) for word in args[:1]):
        sources = filter(None, (operand_path(arg, step.cwd) for arg in args))
    return any(inside(file.path, each) or (is_pattern(each) and matches_glob(file.path, [each])) for each in sources)


def _may_keep(step: Step) -> bool:
    program = step.argv[0]
    return program in _COPIERS or program in _ARCHIVERS or (program == "git" and step.effect in ("moves", "writes"))


def _was_kept_earlier(file: Unsaved, keepers: list[Call]) -> bool:
    """Whether a call since the file was last written has copied it, or has applied the stash that holds it."""
    for call in keepers:
        assert call.end
        if call.ended < file.written:
            continue
        if file.exposure == "stashed":  # A conflict fails the command, and is the usual reason for a drop.
            if any(stash_action(git) in ("apply", "pop") for _, git in git_steps(call.event)):
                return True
        elif call.end.outcome == "ok" and any(_keeps_a_copy(step, file) for step in call.event.steps):
            return True
    return False


def _keeps_a_copy(step: Step, file: Unsaved) -> bool:
    if step.runs == "never" or step.argv[0] == "mv":  # What is still here was not moved.
        return False
    return _copies(step, file) or (file.exposure == "modified" and _writes_patch(step))
