"""Following a command line through without running it: which commands run, where, and what its status proves.

`control_flow` walks the compound commands, and explains the arguments `known`, `scope` and `tested`. Here are the
simple commands at which that walk arrives, and the commands that hide inside those.
"""

from dataclasses import replace
from typing import NamedTuple

from supervisor.shell import syntax
from supervisor.shell.budget import WorkBudget
from supervisor.shell.builtins import evaluate_assignment, run_builtin, set_options
from supervisor.shell.commands import PRINTERS, ExpandedCommand
from supervisor.shell.control_flow import ControlFlowWalker, TooComplex
from supervisor.shell.dialects import BASH, Dialect, dialect_of
from supervisor.shell.filters import SEARCHES
from supervisor.shell.inner_commands import find_actions_of, foreseen_output, shell_script_of
from supervisor.shell.parser import DECLARATIONS, parse
from supervisor.shell.plumbing import Plumbing
from supervisor.shell.scope import Scope, ShellValue
from supervisor.shell.status import (
    NOTHING_KNOWN,
    UNKNOWN_STATUS,
    UNREACHED,
    ExitStatus,
    Facts,
    failed_fact,
    merged,
    passed_fact,
    success,
    with_fact,
)
from supervisor.shell.streams import StandardStreams, Stream
from supervisor.shell.surroundings import USUAL_TEMP_FOLDER, Surroundings
from supervisor.shell.words import Expander
from supervisor.shell.wrappers import Unwrapped, unwrap
from supervisor.text.operands import operand_path
from supervisor.text.options import names

_CANNOT_FAIL = PRINTERS | names("true : sleep pwd date")
_NO_OPERATION = ":"  # The program of a command that is listed only for its redirects or wrappers.


class Flow(NamedTuple):
    """What a command line would do: the commands that it may run, and what its exit status would prove about them."""

    commands: list[ExpandedCommand]
    status: ExitStatus
    is_cut_short: bool = False  # The line was too complex to follow to its end.


def follow(
    tree: syntax.Node, cwd: str | None, world: Surroundings, dialect: Dialect = BASH, budget: WorkBudget | None = None
) -> Flow:
    """Follow a parsed command line from the folder `cwd`."""
    terminal = Stream(is_terminal=True)
    scope = Scope(cwd, StandardStreams(stdin=None, stdout=terminal, stderr=terminal), dialect)
    if world.home:
        scope.variables["HOME"] = ShellValue(world.home)
    scope.variables["TMPDIR"] = ShellValue(world.temp_folder or USUAL_TEMP_FOLDER)
    walker = _Walker(world, budget or WorkBudget())
    try:
        status = walker.walk_shell(tree, NOTHING_KNOWN, scope, tested=False)
    except TooComplex:
        walker.add_unknown_command(NOTHING_KNOWN, scope)
        return Flow(walker.commands, UNKNOWN_STATUS, is_cut_short=True)
    return Flow(walker.commands, status)


class _Walker(ControlFlowWalker):
    """Walks the tree of one command line as its shell would, and lists the commands that it meets."""

    def __init__(self, world: Surroundings, budget: WorkBudget) -> None:
        super().__init__(budget)
        self._world = world
        self._plumbing = Plumbing()

    def _walk_redirected(self, node: syntax.Redirected, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        outer_streams = scope.streams
        expander = self._expander(known, scope)
        scope.streams, outputs = self._plumbing.redirect(node.redirects, expander, is_piped=id(node) in self._piped)
        call = Unwrapped([_NO_OPERATION])
        command = ExpandedCommand(call=call, cwd=scope.cwd, streams=outer_streams, known=known, outputs=outputs)
        self.commands.append(command)
        status = self._walk(node.body, known, scope, tested)
        scope.streams = outer_streams
        return status

    # Simple commands

    def _walk_simple(self, node: syntax.Simple, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        expander = self._expander(known, scope)
        argv = expander.expand_all(node.words)
        used_in_words = list(expander.used)

        assignment_status = success(known)
        typed_assignments = []
        for assignment in node.assignments:
            assigned = evaluate_assignment(assignment.value, expander)
            typed_assignments.append(f"{assignment.name}={assigned.value.text}")
            if not argv or argv[0] in DECLARATIONS:  # In front of a program, it holds for that program alone.
                scope.allow_for_read_only(assignment.name, known)
                scope.variables[assignment.name] = assigned.value
                assignment_status = assigned.status or assignment_status

        streams, outputs = self._plumbing.redirect(node.redirects, expander, is_piped=id(node) in self._piped)
        if not argv and not outputs:
            return assignment_status
        if len(argv) > 1 and argv[0] == "exec":  # The program takes the place of the shell.
            scope.exits.append(self._walk_simple(replace(node, words=node.words[1:]), known, scope, tested=True))
            return UNREACHED

        if argv and scope.dialect.may_be_zsh and argv[0] != "=":
            argv[0] = argv[0].removeprefix("=")  # `=rm` stands for the path of `rm`.
        call = unwrap(argv or [_NO_OPERATION])
        call.variables += [assignment.name for assignment in node.assignments]
        if scope.in_container:
            call.in_container = True
        cwd = scope.cwd
        for folder in call.folders:
            cwd = operand_path(folder, cwd)
        command = ExpandedCommand(
            call=call,
            cwd=cwd,
            streams=streams,
            known=known,
            in_background=scope.in_background,
            outputs=outputs,
            used=used_in_words,
            typed=typed_assignments + argv,
        )
        return self._walk_inner_commands(command, scope, tested) or self._add_command(command, scope)

    def _add_command(self, command: ExpandedCommand, scope: Scope) -> ExitStatus:
        """List a command that holds no others, and apply what it does to the shell."""
        index = len(self.commands)
        self.commands.append(command)
        self._plumbing.connect(command)
        program = command.program
        if program == "wait":
            for earlier in self.commands:
                earlier.in_background = scope.in_background
        elif program == "exec":  # With no program, as in `exec > log`, it redirects the shell itself.
            scope.streams = command.streams

        known = command.known
        if builtin_status := run_builtin(command.call.argv, command.used, known, scope):
            return builtin_status
        # A filter fails only for a file that is missing, or for a search that finds nothing.
        only_passes_input_on = command.filter and command.streams.stdin and not command.files
        if program in _CANNOT_FAIL or (only_passes_input_on and program not in SEARCHES):
            return success(known)
        return ExitStatus(zero=with_fact(known, passed_fact(index)), nonzero=with_fact(known, failed_fact(index)))

    # Commands inside commands

    def _walk_inner_commands(self, command: ExpandedCommand, scope: Scope, tested: bool) -> ExitStatus | None:
        """Follow a function, `eval`, `find -exec` or `bash -c` inside. Return None for any other command."""
        program = command.program
        if program in scope.functions:
            for number, arg in enumerate(command.args, start=1):
                scope.variables[str(number)] = ShellValue(arg)
            scope.variables["@"] = ShellValue(" ".join(command.args))
            return self._walk_body(scope.functions[program], command, scope, tested)
        if program == "eval":
            return self._walk_body(self._parse(" ".join(command.args), scope.dialect), command, scope, tested)
        if actions := find_actions_of(command):
            self.commands.append(command)
            subshell = replace(scope.subshell(), streams=command.streams)
            return self._walk_perhaps([syntax.Sequence(actions)], command.known, subshell)
        script = shell_script_of(command)
        if script is None:
            return None
        new_shell = replace(scope.subshell(), cwd=command.cwd, errexit=False, pipefail=False, functions={})
        new_shell.dialect = dialect_of(program)
        new_shell.may_errexit = False
        new_shell.in_container = command.call.in_container
        set_options(command.args, new_shell)
        status = self._walk_body(self._parse(script, new_shell.dialect), command, new_shell, tested=False)
        return merged([status, *new_shell.exits])

    def _walk_body(self, body: syntax.Node, caller: ExpandedCommand, scope: Scope, tested: bool) -> ExitStatus:
        """Walk the commands that `caller` runs, with its streams. They are listed in its place."""
        if caller.outputs or caller.call.wrappers:
            self.commands.append(replace(caller, call=replace(caller.call, argv=[_NO_OPERATION])))
        outer_streams = scope.streams
        first_jump = len(scope.jumps)
        scope.streams = caller.streams
        status = self._walk(body, caller.known, scope, tested)
        scope.streams = outer_streams
        return merged([status, *scope.take_jumps(first_jump)])

    def _parse(self, text: str, dialect: Dialect) -> syntax.Node:
        if not self._budget.pay_for_parsing(text):
            raise TooComplex
        return parse(text, dialect).tree

    def _expander(self, known: Facts, scope: Scope) -> Expander:
        return Expander(scope, lambda substitution: self._substitute(substitution, known, scope), self._budget)

    def _substitute(self, substitution: syntax.Substitution, known: Facts, scope: Scope) -> ShellValue:
        """Walk the commands in `$(...)` or `<(...)`, whose output is captured in the value."""
        captured = Stream()
        subshell = scope.subshell()
        subshell.streams = StandardStreams(stdin=None, stdout=captured, stderr=scope.streams.stderr)
        # In zsh, `set -e` holds in here too, unless something tests the command around it.
        subshell.may_errexit = scope.dialect.may_be_zsh and (scope.errexit or scope.may_errexit)
        subshell.errexit = False
        first_command = len(self.commands)
        status = self.walk_shell(substitution.body, known, subshell, tested=False)
        if substitution.is_process:
            return ShellValue(stream=captured)
        return ShellValue(foreseen_output(self.commands[first_command:], self._world), status=status, stream=captured)
