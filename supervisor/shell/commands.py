"""A simple command with its words expanded. The flow lists these, and each becomes one step."""

from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.shell.filters import Filter
from supervisor.shell.scope import ShellValue
from supervisor.shell.status import Facts
from supervisor.shell.streams import StandardStreams
from supervisor.shell.wrappers import Unwrapped

# The programs that print their own arguments.
PRINTERS = frozenset(("echo", "printf"))


class OutputRedirect(NamedTuple):
    """A file that a redirect writes."""

    target: str
    appends: bool


@dataclass(slots=True, kw_only=True)
class ExpandedCommand:
    """A simple command as the flow met it. Facts refer to it by its index in the flow's list."""

    call: Unwrapped
    cwd: str | None
    streams: StandardStreams
    known: Facts  # What holds whenever it runs. None where it never does.
    in_background: bool = False
    outputs: list[OutputRedirect] = field(default_factory=list)
    used: list[ShellValue] = field(default_factory=list)  # The variables and substitutions in its words.
    typed: list[str] = field(default_factory=list)  # Its words with the assignments and wrappers still on.
    filter: Filter | None = None  # Where it is a program such as `tail`.
    files: list[str] = field(default_factory=list)  # The paths that the filter reads.

    @property
    def program(self) -> str:
        return self.call.argv[0]

    @property
    def args(self) -> list[str]:
        return self.call.argv[1:]
