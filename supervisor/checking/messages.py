"""What the two halves of `supervisor check` say to each other. It may cross the socket, so it is all plain values.

The command loads this as it starts, so it imports nothing slow.
"""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from supervisor.checking.processes import Ending


class CheckRequest(NamedTuple):
    """What the user has asked for, and where."""

    folder: str
    wants_all: bool = False
    wants_coverage: bool = False
    since: str | None = None
    is_dry_run: bool = False
    timeout: float | None = None
    as_json: bool = False
    index_file: str = ""  # The one that git gives to a commit's hook.
    under_way: str = ""  # The tree of the check that has started this one, if any.


class Line(NamedTuple):
    """Something to print. `cli.output` has the tones."""

    text: str = ""
    tone: str = "plain"
    to_stderr: bool = False


class Execution(NamedTuple):
    """A command to run, with its limits."""

    title: str  # As it was planned.
    command: str
    folder: str
    tree: str
    environment: Mapping[str, str]
    seconds: float
    watched: Sequence[str]  # Files that must keep their content all the while.


class Executed(NamedTuple):
    """How an execution went, before its output is read for a verdict."""

    ending: Ending
    status: int
    seconds: float
    output: str  # Its start and its end.
    output_file: str
    differed: Sequence[str]  # Those of the watched files that were seen with another content.


class Instruction(NamedTuple):
    """What the command is to do next: print the lines, and then at most one of the rest."""

    lines: Sequence[Line] = ()
    tree_to_lock: str = ""
    execution: Execution | None = None
    exit_status: int | None = None

    def to_json(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Instruction":
        lines, tree_to_lock, execution, exit_status = json.loads(text)
        return cls([Line(*line) for line in lines], tree_to_lock, execution and Execution(*execution), exit_status)


class Query(NamedTuple):
    """The command asks the daemon for its next instruction. The first query has the request."""

    version: str
    run: str  # A random name.
    request: CheckRequest | None = None
    done: Executed | None = None  # Where the last instruction had an execution.

    def to_json(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Query":
        version, run, request, done = json.loads(text)
        return cls(version, run, request and CheckRequest(*request), done and Executed(*done))
