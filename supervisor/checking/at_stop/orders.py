"""What the daemon and the executor tell each other. Both go as JSON, and neither is stored."""

from typing import Literal

from supervisor.events import CheckRan, PolicyInForce
from supervisor.events.base import Value

# Why a command gave no pass or failure that the session could be judged by.
Hindrance = Literal["busy", "no time", "timed out", "void", "missing", "no setup", "unknown", "fault"]


class OrderedCommand(Value):
    """A command line that a session owes."""

    command: str
    folder: str
    tree: str  # The work tree that holds the folder.


class Order(Value):
    """The commands to run at one stop, and the limits on them."""

    session: str
    last_edit: int  # The position of the session's last edit.
    commands: tuple[OrderedCommand, ...]
    home: str
    policy: PolicyInForce  # For its declared checks and exempt files.
    max_seconds: float  # For all of them together. The wait for a tree that is busy may take as long again.
    deadline: float  # In seconds since the epoch. After it, the client would not wait for the answer.
    limit: str  # Says which of those two is the nearer, and how to move it.


class OrderResult(Value):
    """How one command of an order ended. It has either runs or a hindrance."""

    session: str
    last_edit: int
    ordered: OrderedCommand
    runs: tuple[CheckRan, ...] = ()
    failures: str = ""  # The failing tests with their messages, for the agent.
    is_alone: bool = False  # Its order has no other command.
    output_file: str = ""
    hindrance: Hindrance | None = None
    detail: str = ""  # The files that made it void, the limit on its time, or the fault.
