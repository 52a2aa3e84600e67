"""The checks that the policy declares in `[[checks]]`: which files they cover, and which runs meet them."""

from functools import lru_cache

from supervisor.events import Check
from supervisor.runners.registry import RUNNERS
from supervisor.shell.analysis import analyse
from supervisor.shell.surroundings import Surroundings
from supervisor.state.edits import Change
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import matches


class _OneTree(Surroundings):
    """A world of which only a work tree's folder is known."""

    def __init__(self, tree: str) -> None:
        self._tree = tree

    def tree_of(self, path: str) -> str:
        return self._tree


def commands_covering(state: Session, change: Change) -> list[str]:
    """The commands whose `covers` name a changed file. Nothing but one of these will do for it."""
    home = state.context.home
    return [
        check.command
        for check in state.policy.checks
        if matches(change.path, check.covers, change.tree, home, kind="file")
    ]


def general_commands(state: Session) -> list[str]:
    """The commands with no `covers`, which vouch for all code."""
    return [check.command for check in state.policy.checks if not check.covers]


def meets(state: Session, check: Check, command: str) -> bool:
    """Whether a check is a declared command, or runs all that it does.

    One with `expect`, or of several commands such as `ruff check && pytest`, must be typed as it stands.
    """
    if check.configured == command:
        return True
    if _has_several_commands(command):
        return False
    declared = check_of_command(command, check.tree, check.tree)
    has_expectation = any(each.expect for each in state.policy.checks if each.command == command)
    if declared is None or has_expectation or declared.runner != check.runner or declared.runner not in RUNNERS:
        return False
    return includes(check, declared)


def is_slice_of_declared(state: Session, check: Check) -> bool:
    """Whether a check selects only a part of one that is declared for all code, which is met only by all of it."""
    for command in general_commands(state):
        declared = check_of_command(command, check.tree, check.tree)
        if declared and includes(declared, check) and not includes(check, declared):
            return True
    return False


@lru_cache(maxsize=256)
def check_of_command(command: str, folder: str, tree: str) -> Check | None:
    """What a command checks, as far as its text alone tells."""
    checks = [step.check for step in analyse(command, folder, _OneTree(tree)).steps if step.check]
    if not checks:
        return None
    return checks[-1]


@lru_cache(maxsize=256)
def _has_several_commands(command: str) -> bool:
    """A `cd` does not count, since it only says where the others run."""
    return len([step for step in analyse(command, "/").steps if step.argv[0] != "cd"]) > 1
