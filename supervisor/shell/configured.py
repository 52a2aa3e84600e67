"""Finding the runs of a policy's `[[checks]]` command within a command line."""

import re
from functools import lru_cache

from supervisor.events import Check, Step
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.shell.budget import WorkBudget
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.dialects import BASH
from supervisor.shell.flow import follow
from supervisor.shell.logged_text import logged_argv
from supervisor.shell.parser import parse
from supervisor.shell.roles import CommandIdentity, Role, identity_of
from supervisor.shell.status import failed_commands
from supervisor.shell.surroundings import Surroundings

# An option that changes only how the output looks: `-q`, `--no-color`, `--tb=short`.
_COSMETIC_OPTION = re.compile(r"-[qv]+|--?(?:no-)?(?:colou?r|quiet|verbose|silent|progress|json|tb)(?:=\w+)?")


def mark_configured_check(
    configured: str,
    configured_steps: tuple[Step, ...],
    *,
    commands: list[ExpandedCommand],
    roles: list[Role | None],
    world: Surroundings,
    cwd: str,
) -> None:
    """Update `roles`, which has one entry for each of `commands`, wherever those run the `configured` command.

    That command may have several steps. They must run in a row, and the last of them becomes the check. A `cd` does not
    count on either side, since each command's identity has its folder.
    """
    wanted = [identity_of(step.argv, step.cwd) for step in configured_steps if step.argv[0] != "cd"]
    if not wanted:
        return
    indexes = [index for index, command in enumerate(commands) if command.program != "cd"]
    identities = [identity_of(logged_argv(commands[index]), commands[index].cwd) for index in indexes]

    for first in range(len(identities) - len(wanted) + 1):
        last = first + len(wanted) - 1
        index = indexes[last]
        if identities[first:last] != wanted[:-1] or not _counts_as(identities[last], wanted[-1], roles[index]):
            continue
        role = roles[index] or Role(check=None, effect="checks")
        check = role.check
        # Where no runner of ours describes it, it stands for the whole tree.
        if check is None or check.runner == SCRIPT_RUNNER or len(wanted) > 1:
            tree = world.tree_of(configured_steps[0].cwd or cwd)
            check = Check(runner=configured, kind="test", root=tree, tree=tree, targets=(tree,))
        role.check = check.model_copy(update={"configured": configured})
        role.passes_by_failing = _ends_negated(configured)
        roles[index] = role


@lru_cache(maxsize=64)
def _ends_negated(configured: str) -> bool:
    """Whether a command line succeeds only where its last command has failed."""
    flow = follow(parse(configured).tree, "/", Surroundings(), BASH, WorkBudget.for_line(configured))
    return len(flow.commands) - 1 in failed_commands(flow.status.zero)


def _counts_as(given: CommandIdentity, wanted: CommandIdentity, role: Role | None) -> bool:
    """Whether a command is the wanted one. `terraform validate -no-color` is, but `pytest --lf` is not `pytest`."""
    if given == wanted:
        return True
    if given.place != wanted.place or given.words[: len(wanted.words)] != wanted.words:
        return False
    if role and role.check and role.check.filters:
        return False
    added_words = given.words[len(wanted.words) :]
    return all(_COSMETIC_OPTION.fullmatch(word) for word in added_words)
