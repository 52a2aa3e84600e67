"""Turning a command line into steps that are fit to be logged: no secrets, no file bodies."""

from dataclasses import dataclass, field

from supervisor.events import Step
from supervisor.shell.budget import WorkBudget
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.configured import mark_configured_check
from supervisor.shell.dialects import BASH, Dialect
from supervisor.shell.flow import Flow, follow
from supervisor.shell.forges import Body, bodies_in
from supervisor.shell.git import parse_git
from supervisor.shell.logged_text import logged_line
from supervisor.shell.parser import parse
from supervisor.shell.roles import Role, RoleFinder
from supervisor.shell.skimming import skim
from supervisor.shell.steps import build_steps
from supervisor.shell.surroundings import Script, Surroundings

_MAX_SCRIPT_DEPTH = 3  # A task's script may run another task, or even itself.


@dataclass(slots=True)
class CommandLine:
    """A command line as the log keeps it."""

    text: str
    steps: tuple[Step, ...]
    bodies: dict[int, Body] = field(default_factory=dict)  # Of pull requests, by step. These are not to be logged.


def analyse(
    text: str,
    cwd: str | None,
    world: Surroundings | None = None,
    configured: dict[str, tuple[Step, ...]] | None = None,
    dialect: Dialect = BASH,
) -> CommandLine:
    """Work out what a command line does when it starts in `cwd`. No text makes this raise.

    `configured` has the steps of each of the policy's `[[checks]]` commands. The scripts behind tasks are read as bash,
    whatever the line's own `dialect` is.
    """
    world = world or Surroundings()
    budget = WorkBudget.for_line(text)
    parsed = parse(text, dialect)
    flow = follow(parsed.tree, cwd, world, dialect, budget)
    if flow.is_cut_short:
        flow.commands.extend(skim(parsed.tree, flow.commands, cwd, world, dialect))
    roles = _roles_in(flow, cwd, world, budget, depth=0)
    for name, steps in (configured or {}).items():
        mark_configured_check(name, steps, commands=flow.commands, roles=roles, world=world, cwd=cwd or "/")

    return CommandLine(
        text=logged_line(text, parsed.heredoc_spans, flow.commands),
        steps=build_steps(flow, roles, world),
        bodies=bodies_in(flow.commands),
    )


def _roles_in(flow: Flow, cwd: str | None, world: Surroundings, budget: WorkBudget, depth: int) -> list[Role | None]:
    """The role of each command. `depth` is the number of task scripts within which the flow lies."""
    for command in flow.commands:
        command.cwd = _working_folder(command, world)

    def steps_of_script(script: Script) -> tuple[Step, ...]:
        if not budget.pay_for_parsing(script.body):
            return ()
        inner_flow = follow(parse(script.body).tree, script.folder, world, BASH, budget)
        return build_steps(inner_flow, _roles_in(inner_flow, script.folder, world, budget, depth + 1), world)

    finder = RoleFinder(world, steps_of_script, follows_scripts=depth < _MAX_SCRIPT_DEPTH)
    return [finder.role_of(command.call, command.cwd or cwd or "/") for command in flow.commands]


def _working_folder(command: ExpandedCommand, world: Surroundings) -> str | None:
    """The folder that a command works in, with git's `-C` applied and links resolved."""
    folder = command.cwd
    if command.program == "git":
        folder = parse_git(command.args, folder).cwd
    if not folder:
        return folder
    return world.canonical(folder)
