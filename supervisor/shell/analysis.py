"""Turning a command line into steps that are fit to be logged: no secrets, no file bodies."""

from dataclasses import dataclass

from supervisor.events import Step
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.configured import mark_configured_check
from supervisor.shell.dialects import BASH, Dialect
from supervisor.shell.flow import follow
from supervisor.shell.git import parse_git
from supervisor.shell.logged_text import logged_line
from supervisor.shell.parser import parse
from supervisor.shell.roles import RoleFinder
from supervisor.shell.steps import build_steps
from supervisor.shell.surroundings import Script, Surroundings

_MAX_SCRIPT_DEPTH = 3  # A task's script may run another task, or even itself.


@dataclass(slots=True)
class CommandLine:
    """A command line as the log keeps it."""

    text: str
    steps: tuple[Step, ...]


def analyse(
    text: str,
    cwd: str | None,
    world: Surroundings | None = None,
    configured: dict[str, tuple[Step, ...]] | None = None,
    depth: int = 0,
    dialect: Dialect = BASH,
) -> CommandLine:
    """Work out what a command line does when it starts in `cwd`. No text makes this raise.

    `configured` has the steps of each of the policy's `[[checks]]` commands. `depth` is the number of task scripts
    within which this text lies. Those scripts are read as bash, whatever the line's own `dialect` is.
    """
    world = world or Surroundings()
    parsed = parse(text, dialect)
    flow = follow(parsed.tree, cwd, world, dialect)
    for command in flow.commands:
        command.cwd = _working_folder(command, world)

    def steps_of_script(script: Script) -> tuple[Step, ...]:
        return analyse(script.body, script.folder, world, depth=depth + 1).steps

    start_folder = cwd or "/"
    finder = RoleFinder(world, steps_of_script, follows_scripts=depth < _MAX_SCRIPT_DEPTH)
    roles = [finder.role_of(command.call, command.cwd or start_folder) for command in flow.commands]
    for name, steps in (configured or {}).items():
        mark_configured_check(name, steps, commands=flow.commands, roles=roles, world=world, cwd=start_folder)

    return CommandLine(
        text=logged_line(text, parsed.heredoc_spans, flow.commands), steps=build_steps(flow, roles, world)
    )


def _working_folder(command: ExpandedCommand, world: Surroundings) -> str | None:
    """The folder that a command works in, with git's `-C` applied and links resolved."""
    folder = command.cwd
    if command.program == "git":
        folder = parse_git(command.args, folder).cwd
    if not folder:
        return folder
    return world.canonical(folder)
