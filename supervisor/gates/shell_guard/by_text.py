"""What the command alone tells: it wipes a database, forces a push, skips hooks or deletes a vast folder."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.events import UNRESOLVED, CallStarted, Step
from supervisor.evidence.losses.hazards import emptied_folders
from supervisor.evidence.losses.places import PlaceKind, kind_of_place
from supervisor.evidence.losses.stashes import stash_action
from supervisor.evidence.staging import skips_hooks
from supervisor.gates.base import Grounds, Violation
from supervisor.gates.shared.let_off import exact_command
from supervisor.gates.shared.phrases import name_paths
from supervisor.gates.shell_guard.wording import MOVE_IT, question, quote_step
from supervisor.shell.effects import effects_of_rm
from supervisor.shell.git import GitCommand
from supervisor.shell.unread import is_destructive
from supervisor.shell.wipes import wiped_by
from supervisor.state.session import Session
from supervisor.text.operands import operand_path

# An operand such as `$BUILD/` or `$BUILD/*`, which is the root folder if the variable is empty.
_ROOT_IF_UNSET = re.compile(rf"{UNRESOLVED}\$(?P<variable>\w+)/\*?")


class _GitRisk(NamedTuple):
    harm: str
    mend: str
    about: str  # What is not asked again, once the user has allowed it.


def judge_step(state: Session, call: CallStarted, step: Step) -> Iterator[Violation]:
    for command in filter(is_destructive, call.unread):
        reason = f"We could not read this line, so we cannot tell what its `{command}` would destroy."
        yield question(reason, about=call.command)
    if wiped := wiped_by(step, call):
        reason = f"{quote_step(call, step)} wipes {wiped}, which git cannot bring back."
        command = " ".join(step.argv)
        if step.variables:  # One may name another database, and only the line has its value.
            command = call.command
        # The whole line, since the statement that wipes may come through a pipe.
        yield question(reason, about=f"{command} in {step.cwd}", grounds=Grounds(commands=(call.command.strip(),)))
    if step.sweep or step.writes:
        yield from _vast_deletion(state, step)
    if step.argv[0] == "rm" and not step.sweep:
        yield from _unresolved_deletions(state, step)


def judge_git(state: Session, call: CallStarted, git: GitCommand, step: Step) -> Iterator[Violation]:
    for risk in _risks_of(git, step):
        grounds = Grounds(commands=(exact_command(state, call, step),), mend=risk.mend)
        yield question(f"{risk.harm} {risk.mend}", about=risk.about, grounds=grounds)


def _risks_of(git: GitCommand, step: Step) -> Iterator[_GitRisk]:
    if stash_action(git) == "clear":
        yield _GitRisk(
            harm="`git stash clear` drops every stash, the user's too.",
            mend="Drop only your own: `git stash drop <stash>`.",
            about=f"clear the stashes of {git.cwd}",
        )
    if _is_force_push(git):
        yield _GitRisk(
            harm="A force push can wipe out commits that others have pushed.",
            mend="Use `--force-with-lease` instead.",
            about=f"{' '.join(step.argv)} in {git.cwd}",
        )
    if skips_hooks(git, step):
        yield _GitRisk(
            harm=f"This `git {git.verb}` skips the repository's hooks.",
            mend="Let them run, and mend what they find.",
            about=f"skip the hooks of git {git.verb} in {git.cwd}",
        )


def _is_force_push(git: GitCommand) -> bool:
    if git.verb != "push" or git.options.has("-n", "--dry-run"):
        return False
    has_forced_refspec = any(operand.startswith("+") for operand in git.options.operands)
    return has_forced_refspec or git.options.has("-f", "--force", "--mirror")


def _vast_deletion(state: Session, step: Step) -> Iterator[Violation]:
    """One that is too wide to look through."""
    vast = [path for path in emptied_folders(step) if kind_of_place(state, path) is PlaceKind.VITAL]
    if vast:
        yield question(f"This deletes {_name_folders(state, vast)} for good. {MOVE_IT}", about=f"delete {vast}")


def _unresolved_deletions(state: Session, step: Step) -> Iterator[Violation]:
    """The operands of an `rm -r` whose folder only the running shell knows."""
    removal = effects_of_rm(list(step.argv[1:]))
    if not removal.recursive:
        return
    for write in removal.writes:
        operand = write.operand
        known_start, unresolved, _ = operand.partition(UNRESOLVED)
        path = operand_path(f"{known_start}…", step.cwd)  # The `…` is a name that stands for the unknown rest.
        if match := _ROOT_IF_UNSET.fullmatch(operand):
            variable = match["variable"]
            reason = f"If ${variable} is empty, this deletes from /. Write `${{{variable}:?}}` instead."
            yield question(reason, about=f"delete {operand}")
        elif unresolved and known_start and path and kind_of_place(state, path) in (PlaceKind.HOME, PlaceKind.SYSTEM):
            folder = state.short(posixpath.dirname(path))
            reason = f"This deletes something in {folder} for good, and we cannot tell what. {MOVE_IT}"
            yield question(reason, about=f"delete {operand}")


def _name_folders(state: Session, paths: list[str]) -> str:
    folders = [path.removesuffix("/*") or "/" for path in paths]
    if state.context.project in folders:
        return "the whole project"
    return f"all of {name_paths(state, folders)}"
