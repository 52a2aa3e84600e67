"""The state of one shell while a command line is followed through."""

from dataclasses import dataclass, field, replace

from supervisor.events import UNRESOLVED
from supervisor.shell.status import UNKNOWN_STATUS, ExitStatus, Facts, merged
from supervisor.shell.streams import StandardStreams, Stream
from supervisor.shell.syntax import Node


@dataclass(frozen=True, slots=True)
class ShellValue:
    """What we know of the value of a variable or a substitution. By default that is nothing."""

    text: str = UNRESOLVED
    status: ExitStatus | None = None  # Where it holds an exit status, as after `code=$?`.
    stream: Stream | None = None  # Where it holds a command's output, as after `out=$(pytest)`.


@dataclass(slots=True)
class Scope:
    """What a shell keeps from one command to the next. A subshell gets a copy, and so changes nothing outside."""

    cwd: str | None  # None where only the running shell knows.
    streams: StandardStreams
    variables: dict[str, ShellValue] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    earlier_folders: tuple[str | None, ...] = ()  # For `popd` and `cd -`, with the latest last.
    errexit: bool = False  # `set -e`
    pipefail: bool = False  # `set -o pipefail`
    in_background: bool = False
    in_container: bool = False
    last_status: ExitStatus = UNKNOWN_STATUS  # `$?`
    pipe_statuses: tuple[ExitStatus, ...] = ()  # `$PIPESTATUS`. Empty where it is not known.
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
        if name.partition("[")[0] == "PIPESTATUS":
            return ShellValue(status=self._pipe_status(name))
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
                self.variables[name] = ShellValue(status=status)
            elif only_value := own_value or other_value:
                self.variables[name] = _with_status_updated(only_value, status)

    def _pipe_status(self, name: str) -> ExitStatus | None:
        index = 0
        if name.endswith("]"):
            index = int(name.removeprefix("PIPESTATUS[").removesuffix("]"))
        if index >= len(self.pipe_statuses):
            return None
        return self.pipe_statuses[index]


def _status_in(value: ShellValue | None) -> ExitStatus:
    if value is None or value.status is None:
        return UNKNOWN_STATUS
    return value.status


def _with_status_updated(value: ShellValue, status: ExitStatus) -> ShellValue:
    """A copy of `value`, which holds `status` if it held any. A later join tells copies apart by identity."""
    if value.status is None:
        return replace(value)
    return replace(value, status=status)
