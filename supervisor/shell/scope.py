"""The state of one shell while a command line is followed through."""

from dataclasses import dataclass, field, replace

from supervisor.events import UNRESOLVED
from supervisor.shell.status import ANY_STATUS, Facts, Status, merged
from supervisor.shell.streams import Stream
from supervisor.shell.syntax import Node


@dataclass(frozen=True, slots=True)
class Value:
    text: str = UNRESOLVED
    status: Status | None = None  # Where it holds an exit status.
    stream: Stream | None = None  # Where it holds a command's output.


@dataclass(slots=True)
class Streams:
    stdin: Stream | None
    stdout: Stream
    stderr: Stream


@dataclass(slots=True)
class Scope:
    cwd: str | None
    streams: Streams
    variables: dict[str, Value] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    earlier_folders: tuple[str | None, ...] = ()
    errexit: bool = False
    pipefail: bool = False
    background: bool = False
    container: bool = False
    last: Status = ANY_STATUS
    pipestatus: tuple[Status, ...] = ()
    exits: list[Status] = field(default_factory=list)
    jumps: list[Status] = field(default_factory=list)  # By `break`, `continue` and `return`.

    def child(self) -> "Scope":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions), exits=[], jumps=[])

    def lookup(self, name: str) -> Value:
        if name == "?":
            return Value(status=self.last)
        if name.startswith("PIPESTATUS"):
            index = int(name[11:-1] or 0) if name.endswith("]") else 0
            return Value(status=self.pipestatus[index] if index < len(self.pipestatus) else None)
        if name == "PWD":
            return Value(self.cwd or UNRESOLVED)
        return self.variables.get(name) or Value(f"{UNRESOLVED}${name}")

    def join_variables(self, others: dict[str, Value], own_path: Facts, other_path: Facts) -> None:
        """Two branches meet: this scope's variables are those of one, `others` those of the other."""
        if own_path is None:
            self.variables = others
        if own_path is None or other_path is None:
            return
        for name in self.variables.keys() | others.keys():
            own, other = self.variables.get(name), others.get(name)
            if own is other:
                continue
            statuses = [value.status if value and value.status else ANY_STATUS for value in (own, other)]
            status = merged([statuses[0].given(own_path), statuses[1].given(other_path)])
            only = own if other is None else other if own is None else None
            self.variables[name] = replace(only or Value(), status=status if not only or only.status else None)
