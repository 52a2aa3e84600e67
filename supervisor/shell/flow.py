"""Following a command line through without running it: which commands run, where, and what its status proves.

The methods that walk a node share three arguments, and return the node's `ExitStatus`:

    known   the facts that hold when the node starts, or None where it cannot be reached
    scope   the state of the shell, which the walk changes
    tested  whether something tests the node's status, as `if` and `&&` do, so that a failure does not trip `set -e`
"""

from dataclasses import replace
from typing import NamedTuple

from supervisor.events import UNRESOLVED
from supervisor.shell import syntax
from supervisor.shell.budget import WorkBudget
from supervisor.shell.builtins import evaluate_assignment, run_builtin, set_options
from supervisor.shell.commands import PRINTERS, ExpandedCommand
from supervisor.shell.dialects import BASH, READ_ONLY_IN_ZSH, Dialect, dialect_of
from supervisor.shell.filters import SEARCHES
from supervisor.shell.inner_commands import find_actions_of, foreseen_output, shell_script_of
from supervisor.shell.parser import DECLARATIONS, parse
from supervisor.shell.plumbing import Plumbing
from supervisor.shell.scope import Scope, ShellValue
from supervisor.shell.status import (
    NOTHING_KNOWN,
    PERHAPS,
    UNKNOWN_STATUS,
    UNREACHED,
    ExitStatus,
    Facts,
    any_status,
    failed_fact,
    failure,
    merged,
    passed_fact,
    success,
    unsure,
    with_fact,
    with_pipefail,
)
from supervisor.shell.streams import StandardStreams, Stream
from supervisor.shell.surroundings import USUAL_TEMP_FOLDER, Surroundings
from supervisor.shell.words import Expander
from supervisor.shell.wrappers import Unwrapped, unwrap
from supervisor.text.operands import operand_path
from supervisor.text.options import names

_MAX_COMMANDS = 300
_MAX_NESTING = 60
_MAX_UNROLLED = 20  # A `for` loop over more values is not followed round by round.
_MAX_COUNTED = 5  # Nor is one over more numbers.

_CANNOT_FAIL = PRINTERS | names("true : sleep pwd date")
_NO_OPERATION = ":"  # The program of a command that is listed only for its redirects or wrappers.


class Flow(NamedTuple):
    """What a command line would do: the commands that it may run, and what its exit status would prove about them."""

    commands: list[ExpandedCommand]
    status: ExitStatus
    is_cut_short: bool = False  # The line was too complex to follow to its end.


class _TooComplex(Exception):
    """The walk has met one of its bounds."""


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
    except _TooComplex:
        walker.add_unknown_command(NOTHING_KNOWN, scope)
        return Flow(walker.commands, UNKNOWN_STATUS, is_cut_short=True)
    return Flow(walker.commands, status)


class _Walker:
    """Walks the tree of one command line as its shell would, and lists the commands that it meets."""

    def __init__(self, world: Surroundings, budget: WorkBudget) -> None:
        self.commands: list[ExpandedCommand] = []
        self._world = world
        self._plumbing = Plumbing()
        self._piped: set[int] = set()  # The ids of the nodes that stand in front of a `|`.
        self._budget = budget
        self._nesting = 0

    def add_unknown_command(self, known: Facts, scope: Scope) -> None:
        """List a command that may do anything, in place of what we cannot follow."""
        call = Unwrapped([UNRESOLVED])
        self.commands.append(ExpandedCommand(call=call, cwd=scope.cwd, streams=scope.streams, known=known))

    def walk_shell(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        """Walk all that one shell runs. The paths that left it early meet the others at its end."""
        status = self._walk(node, known, scope, tested)
        if not scope.exits and not scope.jumps:
            return status
        return merged([status, *scope.exits, *scope.jumps])

    def _walk(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        """Walk any node, and do what the shell does after each command: apply `set -e`, and set `$?`."""
        self._budget.pay_for_node(variables=len(scope.variables) + len(scope.functions))
        self._nesting += 1
        if self._budget.is_spent or self._nesting > _MAX_NESTING or len(self.commands) > _MAX_COMMANDS:
            raise _TooComplex
        if known is None:
            scope = scope.subshell()  # Code that cannot run is still listed, but changes nothing.
        elif scope.may_have_exited():
            known = unsure(known)

        status = self._walk_by_type(node, known, scope, tested)

        stands_alone = isinstance(node, syntax.Simple | syntax.Subshell)
        if stands_alone:
            scope.pipe_statuses = _pipe_statuses_after(node, status, scope)
        trips_errexit = stands_alone or (isinstance(node, syntax.Pipe) and not node.negated)
        if (scope.errexit or scope.may_errexit) and trips_errexit and not tested:
            scope.exits.append(failure(status.nonzero))
            if scope.errexit:
                status = success(status.zero)
        scope.last_status = status
        self._nesting -= 1
        return status

    def _walk_by_type(self, node: syntax.Node, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        match node:
            case syntax.Simple():
                return self._walk_simple(node, known, scope, tested)
            case syntax.Sequence():
                status = success(known)
                for item in node.items:
                    status = self._walk(item, status.regardless, scope, tested)
                return status
            case syntax.Pipe():
                return self._walk_pipe(node, known, scope, tested)
            case syntax.AndOr():
                return self._walk_and_or(node, known, scope, tested)
            case syntax.Subshell():
                return self.walk_shell(node.body, known, scope.subshell(), tested)
            case syntax.Background():
                self._walk(node.body, known, replace(scope.subshell(), in_background=True), tested)
                return success(known)
            case syntax.Redirected():
                return self._walk_redirected(node, known, scope, tested)
            case syntax.If():
                return self._walk_if(node, known, scope, tested)
            case syntax.For():
                return self._walk_for(node, known, scope, tested)
            case syntax.Branches():
                for word in node.words:  # Only for the commands inside them.
                    self._expander(known, scope).expand_to_text(word)
                return self._walk_perhaps(node.bodies, known, scope)
            case syntax.Function():
                scope.functions[node.name] = node.body
                return success(known)
            case syntax.Unparsed():
                self.add_unknown_command(known, scope)
                scope.exits.append(any_status(known))
                return UNREACHED

    # Compound commands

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

    def _walk_pipe(self, node: syntax.Pipe, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        if len(node.commands) == 1:  # `! command`, which needs no subshell.
            return self._walk(node.commands[0], known, scope, tested=True).negated()
        statuses = []
        stdin = scope.streams.stdin
        tested = tested or node.negated
        for command in node.commands[:-1]:
            subshell = scope.subshell()
            subshell.streams = StandardStreams(stdin, Stream(), scope.streams.stderr)
            stdin = subshell.streams.stdout
            self._piped.add(id(command))
            statuses.append(self.walk_shell(command, known, subshell, tested))
            self._piped.discard(id(command))
        statuses.append(self._walk_end_of_pipe(node.commands[-1], stdin, known, scope, tested))
        scope.pipe_statuses = tuple(statuses)
        status = statuses[-1]
        if scope.pipefail:
            status = with_pipefail(statuses)
        if node.negated:
            return status.negated()
        return status

    def _walk_end_of_pipe(
        self, node: syntax.Node, stdin: Stream | None, known: Facts, scope: Scope, tested: bool
    ) -> ExitStatus:
        """Walk a pipe's last command, which bash runs in a subshell, and zsh in the shell itself."""
        outer_streams = scope.streams
        streams = StandardStreams(stdin, outer_streams.stdout, outer_streams.stderr)
        if not scope.dialect.may_be_bash:
            scope.streams = streams
            status = self._walk(node, known, scope, tested)
            scope.streams = outer_streams
            return status
        subshell = scope.subshell()
        subshell.streams = streams
        status = self.walk_shell(node, known, subshell, tested)
        if scope.dialect.may_be_zsh:
            scope.allow_for(subshell, known)
        return status

    def _walk_and_or(self, node: syntax.AndOr, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        status = self._walk(node.first, known, scope, tested=True)
        only_simple_so_far = isinstance(node.first, syntax.Simple)
        for number, (operator, item) in enumerate(node.rest, start=1):
            # The paths on which `item` runs, and those that skip it and keep the status that they have.
            if operator == "&&":
                entered = status.zero
                short_circuit = failure(status.nonzero)
            else:
                entered = status.nonzero
                short_circuit = success(status.zero)
            skipped = short_circuit.regardless
            if skipped is not None:
                entered = unsure(entered)

            scope.last_status = status
            variables_before = dict(scope.variables)
            is_last = number == len(node.rest)
            item_status = self._walk(item, entered, scope, tested=tested or not is_last)
            scope.join_variables(variables_before, own_path=item_status.regardless, other_path=skipped)
            status = merged([short_circuit, item_status])

            # Where `item` was skipped, PIPESTATUS is still that of what came before. We follow that only in `a && b`.
            if only_simple_so_far and operator == "&&" and entered is not None:
                scope.pipe_statuses = tuple(merged([short_circuit, piped]) for piped in scope.pipe_statuses)
                only_simple_so_far = isinstance(item, syntax.Simple)
            else:
                scope.pipe_statuses = ()
                only_simple_so_far = False
        return status

    def _walk_if(self, node: syntax.If, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        condition = self._walk(node.condition, known, scope, tested=True)
        may_go_either_way = condition.zero is not None and condition.nonzero is not None
        if may_go_either_way:
            condition = ExitStatus(zero=unsure(condition.zero), nonzero=unsure(condition.nonzero))

        variables_before = dict(scope.variables)
        then = self._walk(node.then, condition.zero, scope, tested)
        variables_after_then = scope.variables

        scope.variables = variables_before
        scope.last_status = condition
        otherwise = self._walk(node.otherwise or syntax.Sequence([]), condition.nonzero, scope, tested)

        scope.join_variables(variables_after_then, own_path=otherwise.regardless, other_path=then.regardless)
        scope.pipe_statuses = ()
        return merged([then, otherwise])

    def _walk_for(self, node: syntax.For, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        """Walk the body once for each value, where the values are known and few."""
        expander = self._expander(known, scope)
        _allow_for_read_only(node.name, known, scope)
        values = expander.expand_all(node.values)
        if not values or len(values) > _MAX_UNROLLED or any(UNRESOLVED in value for value in values):
            scope.variables[node.name] = ShellValue()
            return self._walk_perhaps([node.body], known, scope)

        if len(values) > _MAX_COUNTED and all(value.isdigit() for value in values):
            values = [UNRESOLVED]  # It tries or polls so many times, and one round stands for them all.

        status = success(known)
        first_jump = len(scope.jumps)
        for value in values:
            scope.variables[node.name] = ShellValue(value)
            entered = merged([status, *scope.jumps[first_jump:]]).regardless
            status = self._walk(node.body, entered, scope, tested)
        return merged([status, *scope.take_jumps(first_jump)])

    def _walk_perhaps(self, bodies: list[syntax.Sequence], known: Facts, scope: Scope) -> ExitStatus:
        """Walk bodies that may run any number of times. Their status proves nothing."""
        first_jump = len(scope.jumps)
        for body in bodies:
            variables_before = dict(scope.variables)
            self._walk(body, with_fact(known, PERHAPS), scope, tested=True)
            scope.join_variables(variables_before, own_path=known, other_path=known)
        scope.take_jumps(first_jump)
        scope.pipe_statuses = ()
        return any_status(known)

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
                _allow_for_read_only(assignment.name, known, scope)
                scope.variables[assignment.name] = assigned.value
                assignment_status = assigned.status or assignment_status

        streams, outputs = self._plumbing.redirect(node.redirects, expander, is_piped=id(node) in self._piped)
        if not argv and not outputs:
            return assignment_status
        if len(argv) > 1 and argv[0] == "exec":  # The program takes the place of the shell.
            scope.exits.append(self._walk_simple(replace(node, words=node.words[1:]), known, scope, tested=True))
            return UNREACHED

        if argv and scope.dialect.may_be_zsh:
            argv[0] = argv[0].removeprefix("=") or argv[0]  # `=rm` stands for the path of `rm`.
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
            raise _TooComplex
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


def _pipe_statuses_after(node: syntax.Node, status: ExitStatus, scope: Scope) -> tuple[ExitStatus, ...]:
    """A command that stands alone counts as a pipe of one. But in zsh, a plain assignment is no command."""
    if not scope.dialect.may_be_zsh or not isinstance(node, syntax.Simple) or node.words:
        return (status,)
    parts = [part for assignment in node.assignments for part in assignment.value]
    is_plain = not node.redirects and all(isinstance(part, syntax.Text | syntax.Variable) for part in parts)
    if is_plain and not scope.dialect.may_be_bash:
        return scope.pipe_statuses
    return ()


def _allow_for_read_only(name: str, known: Facts, scope: Scope) -> None:
    """To assign `status` ends zsh with a failure. What follows still counts as possible, so that guards see it."""
    if name == READ_ONLY_IN_ZSH and scope.dialect.may_be_zsh:
        scope.exits.append(failure(known))
