"""What a command line did to the session's files by moving git's history, as `git switch` and `git reset` do.

That is no edit. But a check that follows sees other contents, and must not vouch for those that the files had before.
"""

import posixpath
from collections.abc import Iterator, Sequence

from supervisor.events import CallStarted, FileSeen, Step
from supervisor.events.steps import MAY_WRITE_ANYTHING
from supervisor.observe.vantage import MAX_REFRESHED, Vantage
from supervisor.shell.git import git_of
from supervisor.shell.patterns import touches

_CREATING_A_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--orphan")
_KEEPING_THE_BRANCH = ("pull", "stash", "submodule", "worktree", "clone")


def look_after_switch(call: CallStarted, vantage: Vantage) -> Iterator[FileSeen]:
    """What the session's changed files have held since the last step of a line that moved git's history."""
    moves = [index for index, step in enumerate(call.steps) if step.effect == "moves" and step.runs != "never"]
    if not moves or not vantage.world.live:
        return
    step: int | None = moves[-1]
    if _may_write_after_a_check(call.steps[moves[-1] :]):
        step = None  # What the files hold now may not be what that check saw.
    scripts = " ".join(word for each in call.steps if each.effect in MAY_WRITE_ANYTHING for word in each.argv)
    writes = call.writes
    for path in list(vantage.state.edits.changes)[-MAX_REFRESHED:]:
        may_be_an_edit = posixpath.basename(path) in scripts or any(touches(write, path) for write in writes)
        if not may_be_an_edit:
            for seen in vantage.look_at(path):
                yield seen.model_copy(update={"call": call.call, "step": step})


def is_on_a_visit(call: CallStarted, index: int) -> bool:
    """Whether a line goes to other commits for a step and then leaves, as `git switch main; pytest; git switch -`."""
    return _ends_with_a_switch(call.steps[:index]) and _ends_with_a_switch(call.steps[index + 1 :])


def _ends_with_a_switch(steps: Sequence[Step]) -> bool:
    """One that a merge follows is part of the work, and no visit."""
    for step in reversed(steps):
        git = git_of(step)
        if git and step.effect == "moves" and git.verb not in _KEEPING_THE_BRANCH:
            if git.verb == "reset":
                return git.options.has("--hard") and bool(git.options.operands)
            return git.verb in ("checkout", "switch") and not git.options.has(*_CREATING_A_BRANCH)
    return False


def _may_write_after_a_check(steps: Sequence[Step]) -> bool:
    has_checked = False
    for step in steps:
        if step.check:
            has_checked = True
        elif has_checked and step.effect in MAY_WRITE_ANYTHING:
            return True
    return False
