"""Listing the commands of a line that is too complex to follow, so that none hides from the guards behind the others.

Each is read by itself, with no flow between them: it may or may not run, and its status proves nothing.
"""

from supervisor.shell import syntax
from supervisor.shell.budget import WorkBudget
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.dialects import Dialect
from supervisor.shell.effects import effects_of
from supervisor.shell.flow import follow
from supervisor.shell.status import PERHAPS
from supervisor.shell.surroundings import Surroundings

# Each command gets enough for its own words, and too little to multiply them.
_UNITS_PER_COMMAND = 10
_UNITS_PER_WORD = 4
_MAX_WORDS = 100
_MAX_PER_PROGRAM = 20  # So many of one program, or of one of git's verbs, leave room for the others.
_MAX_COMMANDS = 100
_FOLDER_CHANGES = ("cd", "pushd", "popd")


def skim(
    tree: syntax.Node, listed: list[ExpandedCommand], cwd: str | None, world: Surroundings, dialect: Dialect
) -> list[ExpandedCommand]:
    """The commands in a tree that may change something, and that are not `listed` yet."""
    seen = {tuple(command.typed) for command in listed}
    by_kind: dict[tuple[str, ...], list[ExpandedCommand]] = {}
    found: list[ExpandedCommand] = []
    for node in syntax.simple_commands_in(tree):
        units = _UNITS_PER_COMMAND + _UNITS_PER_WORD * min(len(node.words), _MAX_WORDS)
        for command in follow(node, cwd, world, dialect, WorkBudget(units)).commands:
            if command.program in _FOLDER_CHANGES:
                cwd = None  # We cannot tell for which commands it holds.
            only_looks = effects_of(command.call.argv).effect == "looks" and not command.outputs
            alike = by_kind.setdefault(_kind_of(command), [])
            if only_looks or tuple(command.typed) in seen or len(alike) >= _MAX_PER_PROGRAM:
                continue
            seen.add(tuple(command.typed))
            command.known = frozenset([PERHAPS])
            command.used = []  # Their facts are about another flow's commands.
            alike.append(command)
            found.append(command)
    return found[-_MAX_COMMANDS:]


def _kind_of(command: ExpandedCommand) -> tuple[str, ...]:
    if command.program == "git":
        return tuple(command.call.argv[:2])
    return (command.program,)
