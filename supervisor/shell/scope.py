"""The state of one shell while a command line is followed through."""

from dataclasses import dataclass, field, replace

from supervisor.events import UNRESOLVED
from supervisor.shell.dialects import BASH, READ_ONLY_IN_ZSH, Dialect
from supervisor.shell.status import UNKNOWN_STATUS, ExitStatus, Facts, any_status, failure, merged
from supervisor.shell.streams import StandardStreams, Stream
from supervisor.shell.syntax import Node


@dataclass(frozen=True, slots=True)
class ShellValue:
    """What we know of the value of a variable or a substitution. By default that is nothing."""

    text: str = UNRESOLVED
    status: ExitStatus | None = None  # Where it holds an exit status, as after `code=$?`.
    stream: Stream | None = None  # Where it holds a command's output, as after `out=$(pytest)`.
    may_be_empty: bool = False  # It holds its status in only one of the shells that may run the line.


@dataclass(slots=True)
class Scope:
    """What a shell keeps from one command to the next. A subshell gets a copy, and so changes nothing outside."""

    cwd: str | None  # None where only the running shell knows.
    streams: StandardStreams
    dialect: Dialect = BASH
    variables: dict[str, ShellValue] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    earlier_folders: tuple[str | None, ...] = ()  # For `popd` and `cd -`, with the latest last.
    errexit: bool = False  # `set -e`
    may_errexit: bool = False  # `set -e` may hold, though `errexit` is false. Both paths are followed.
    pipefail: bool = False  # `set -o pipefail`
    in_background: bool = False
    in_container: bool = False
    last_status: ExitStatus = UNKNOWN_STATUS  # `$?`
    pipe_statuses: tuple[ExitStatus, ...] = ()  # Those of the last pipe. Empty where it is not known.
    exits: list[ExitStatus] = field(default_factory=list)  # The paths that have left this shell early.
    jumps: list[ExitStatus] = field(default_factory=list)  # The paths that left by `break`, `continue` or `return`.

    def subshell(self) -> "Scope":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions), exits=[], jumps=[])

    def may_have_exited(self) -> bool:
        """Whether some path has left the shell before this point."""
        return any(status.regardless is not None for status in self.exits)

    def take_jumps(self, start: int) -> list[ExitStatus]:
        """Remove and return the jumps from index `start` on. They land at the end of a loop or a function."""
        jumps = self.jumps[start:]
        del self.jumps[start:]
        return jumps

    def lookup(self, name: str) -> ShellValue:
        """The value of a variable. An unknown one keeps its name, so that a gate can tell what `rm -r $DIR/` risks."""
        if name == "?":
            return ShellValue(status=self.last_status)
        if name.startswith(("PIPESTATUS", "pipestatus")) and (value := self._pipe_status(name)):
            return value
        if name == READ_ONLY_IN_ZSH and not self.dialect.may_be_bash and name not in self.variables:
            return ShellValue(status=self.last_status)
        if name == "PWD":
            return ShellValue(self.cwd or UNRESOLVED)
        return self.variables.get(name) or ShellValue(f"{UNRESOLVED}${name}")

    def join_variables(self, others: dict[str, ShellValue], *, own_path: Facts, other_path: Facts) -> None:
        """Merge the variables of two branches that meet. This scope has those of one, and `others` is the other's."""
        if own_path is None:
            self.variables = others
            return
        if other_path is None:
            return
        for name in self.variables.keys() | others.keys():
            own_value = self.variables.get(name)
            other_value = others.get(name)
            if own_value is other_value:
                continue
            status = merged([_status_in(own_value).given(own_path), _status_in(other_value).given(other_path)])
            if own_value and other_value:
                may_be_empty = own_value.may_be_empty or other_value.may_be_empty
                self.variables[name] = ShellValue(status=status, may_be_empty=may_be_empty)
            elif only_value := own_value or other_value:
                self.variables[name] = _with_status_updated(only_value, status)

    def allow_for_read_only(self, name: str, known: Facts) -> None:
        """To assign `status` ends zsh with a failure. What follows still counts as possible, so that guards see it."""
        if name == READ_ONLY_IN_ZSH and self.dialect.may_be_zsh:
            self.exits.append(failure(known))

    def allow_for_no_subshell(self, subshell: "Scope", known: Facts) -> None:
        """Keep only what holds whether or not the commands that were walked in `subshell` ran in this shell itself."""
        self.exits += subshell.exits
        self.jumps += subshell.jumps
        self.join_variables(subshell.variables, own_path=known, other_path=known)
        if subshell.cwd != self.cwd:
            self.cwd = None
        if subshell.errexit != self.errexit or subshell.pipefail != self.pipefail:
            self.exits.append(any_status(known))

    def _pipe_status(self, name: str) -> ShellValue | None:
        """The value of `PIPESTATUS[0]` or `pipestatus[1]`, or None for another name. Only zsh counts from 1."""
        array, _, subscript = name.removesuffix("]").partition("[")
        index = int(subscript or 0)
        if array == "PIPESTATUS":
            may_be_set = self.dialect.may_be_bash
            may_be_empty = self.dialect.may_be_zsh
        elif array == "pipestatus" and index != 0:
            may_be_set = self.dialect.may_be_zsh
            may_be_empty = self.dialect.may_be_bash
            if index > 0:
                index -= 1
        else:
            return None
        if not may_be_set:
            return ShellValue("")
        if not -len(self.pipe_statuses) <= index < len(self.pipe_statuses):
            return ShellValue()
        return ShellValue(status=self.pipe_statuses[index], may_be_empty=may_be_empty)


def _status_in(value: ShellValue | None) -> ExitStatus:
    if value is None or value.status is None:
        return UNKNOWN_STATUS
    return value.status


def _with_status_updated(value: ShellValue, status: ExitStatus) -> ShellValue:
    """A copy of `value`, which holds `status` if it held any. A later join tells copies apart by identity."""
    if value.status is None:
        return replace(value)
    return replace(value, status=status)
