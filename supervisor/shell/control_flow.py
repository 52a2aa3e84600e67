"""Walking the shell's control flow: sequences, pipes, `&&`, `if`, loops and `set -e`. `flow` adds the simple commands.

The methods that walk a node share three arguments, and return the node's `ExitStatus`:

    known   the facts that hold when the node starts, or None where it cannot be reached
    scope   the state of the shell, which the walk changes
    tested  whether something tests the node's status, as `if` and `&&` do, so that a failure does not trip `set -e`
"""

from abc import ABC, abstractmethod
from dataclasses import replace

from supervisor.events import UNRESOLVED
from supervisor.shell import syntax
from supervisor.shell.budget import WorkBudget
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.scope import Scope, ShellValue
from supervisor.shell.status import (
    PERHAPS,
    UNREACHED,
    ExitStatus,
    Facts,
    any_status,
    failure,
    merged,
    success,
    unsure,
    with_fact,
    with_pipefail,
)
from supervisor.shell.streams import StandardStreams, Stream
from supervisor.shell.words import Expander
from supervisor.shell.wrappers import Unwrapped

_MAX_COMMANDS = 300
_MAX_NESTING = 60
_MAX_UNROLLED = 20  # A `for` loop over more values is not followed round by round.
_MAX_COUNTED = 5  # Nor is one over more numbers.


class TooComplex(Exception):
    """The walk has met one of its bounds."""


class ControlFlowWalker(ABC):
    """Knows on which paths each node of a tree runs, and nothing of what any program does."""

    def __init__(self, budget: WorkBudget) -> None:
        self.commands: list[ExpandedCommand] = []
        self._budget = budget
        self._piped: set[int] = set()  # The ids of the nodes that stand in front of a `|`.
        self._nesting = 0

    @abstractmethod
    def _walk_simple(self, node: syntax.Simple, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        """List a simple command, and apply what it does to the shell."""

    @abstractmethod
    def _walk_redirected(self, node: syntax.Redirected, known: Facts, scope: Scope, tested: bool) -> ExitStatus:
        """Walk a compound command with its redirects applied."""

    @abstractmethod
    def _expander(self, known: Facts, scope: Scope) -> Expander:
        """An expander that walks the commands inside the words that it is given."""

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
            raise TooComplex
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
            scope.allow_for_no_subshell(subshell, known)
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
        scope.allow_for_read_only(node.name, known)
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


def _pipe_statuses_after(node: syntax.Node, status: ExitStatus, scope: Scope) -> tuple[ExitStatus, ...]:
    """A command that stands alone counts as a pipe of one. But in zsh, a plain assignment is no command."""
    if not scope.dialect.may_be_zsh or not isinstance(node, syntax.Simple) or node.words:
        return (status,)
    parts = [part for assignment in node.assignments for part in assignment.value]
    is_plain = not node.redirects and all(isinstance(part, syntax.Text | syntax.Variable) for part in parts)
    if is_plain and not scope.dialect.may_be_bash:
        return scope.pipe_statuses
    return ()
