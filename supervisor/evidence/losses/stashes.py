"""Reading a `git stash`: what it does, to which stash, and which files it puts aside."""

from supervisor.events import Exposure
from supervisor.evidence.losses.hazard import UNCOMMITTED
from supervisor.shell.git import GitCommand

TOP_STASH = "stash@{0}"


def stash_action(git: GitCommand) -> str:
    """Such as "push" or "pop". Empty for another command."""
    if git.verb != "stash":
        return ""
    operands = git.options.operands
    if not operands or operands == git.options.after_dashes or operands[0] == "save":
        return "push"
    return operands[0]


def stash_named_by(git: GitCommand) -> str:
    """The stash that an `apply`, a `pop` or a `drop` is about."""
    if len(git.options.operands) < 2:
        return TOP_STASH
    stash = git.options.operands[1]
    if stash.isdecimal():
        return f"stash@{{{stash}}}"
    return stash


def stashed_pathspecs(push: GitCommand) -> list[str]:
    """With none, it takes the whole work tree."""
    if push.options.operands[:1] == ["push"]:
        return push.options.operands[1:]
    return push.options.after_dashes or []


def stashed_exposures(push: GitCommand) -> tuple[Exposure, ...]:
    if push.options.has("-a", "--all"):
        return (*UNCOMMITTED, "untracked", "ignored")
    if push.options.has("-u", "--include-untracked"):
        return (*UNCOMMITTED, "untracked")
    if push.options.has("-S", "--staged"):
        return ("staged",)
    return UNCOMMITTED
