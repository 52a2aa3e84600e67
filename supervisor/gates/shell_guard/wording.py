"""Saying what a command would destroy. The user reads it in a prompt, and the agent where nobody can be asked."""

import posixpath
import shlex

from supervisor.events import UNRESOLVED, CallStarted, Exposure, Step, Unsaved
from supervisor.evidence.losses.hazard import UNCOMMITTED, Hazard
from supervisor.gates.base import NO_GROUNDS, Grounds, Violation
from supervisor.gates.shared.phrases import name_paths
from supervisor.shell.git import git_of
from supervisor.shell.steps import IN_CONTAINER
from supervisor.state.session import Session
from supervisor.text.wording import one_line

GATE_NAME = "shell-guard"
MOVE_IT = "Moving it to a temp folder or the trash would keep it."

_MAX_COMMAND_SHOWN = 70
# The widest first, since each also keeps what the later ones do.
_STASH_THAT_KEEPS: dict[Exposure, str] = {"ignored": "git stash -a", "untracked": "git stash -u"}


def question(reason: str, *, about: str, grounds: Grounds = NO_GROUNDS) -> Violation:
    """Once the user has allowed a call, its `about` is not asked again."""
    return Violation(reason, subjects=(about,), grounds=grounds)


def quote_step(call: CallStarted, step: Step) -> str:
    """A step's words, or the whole line where only the running shell knows some of them."""
    text = shlex.join(word for word in step.argv if word != IN_CONTAINER)
    if UNRESOLVED in text:
        text = call.command
    return f"`{one_line(text, _MAX_COMMAND_SHOWN)}`"


def describe_loss(state: Session, call: CallStarted, hazard: Hazard, lost: list[Unsaved], *, unlisted: int) -> str:
    """`unlisted` is how many more files the look found than the log has."""
    files = name_paths(state, (file.path for file in lost))
    if hazard.harm == "replace":
        return f"This overwrites {files}, which the agent has not read and git has no copy of. A backup would keep it."
    if hazard.harm == "drop":
        return f"This drops {hazard.stash}, which was never applied, and has the only copy of changes to {files}."

    more = ""
    if unlisted:
        more = f" There are up to {unlisted:,} more files."
    git = git_of(call.steps[hazard.step])
    if git and git.verb == "stash":
        return f"This stashes uncommitted work in {files}, and then drops that stash.{more}"
    is_for_a_stash = hazard.submodules == "no" and all(file.exposure != "unpushed" for file in lost)
    if git and hazard.git_folder and is_for_a_stash:
        stash = _stash_that_keeps(lost)
        return f"This `git {git.verb}` throws away uncommitted work in {files}.{more} `{stash}` would keep it."
    if hazard.sweep.has_other_tests:
        return f"We cannot tell which files this picks. It may delete {_name_losses(state, lost)}.{more}"
    return f"This deletes {_name_losses(state, lost)}.{more} {MOVE_IT}"


def _stash_that_keeps(files: list[Unsaved]) -> str:
    for exposure, command in _STASH_THAT_KEEPS.items():
        if any(file.exposure == exposure for file in files):
            return command
    return "git stash"


def _name_losses(state: Session, lost: list[Unsaved]) -> str:
    losses = []
    if on_disk := [file.path for file in lost if file.exposure not in (*UNCOMMITTED, "unpushed")]:
        losses.append(f"the only copy of {name_paths(state, on_disk)}")
    if changed := [file.path for file in lost if file.exposure in UNCOMMITTED]:
        losses.append(f"uncommitted work in {name_paths(state, changed)}")
    if histories := [posixpath.dirname(file.path) for file in lost if file.exposure == "unpushed"]:
        losses.append(f"commits in {name_paths(state, histories)} that no remote has")
    return ", and ".join(losses)
