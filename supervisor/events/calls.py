"""Tool calls, and the background tasks that some of them go on as."""

from typing import Literal

from supervisor.events.base import Event
from supervisor.events.publishing import BodyClaims
from supervisor.events.steps import Step, Write

# What a tool does, whatever its client calls it.
Action = Literal["read", "edit", "shell", "delegate", "ask", "other"]
Outcome = Literal["ok", "failed", "cancelled", "background"]


class CallStarted(Event):
    """An agent is about to use a tool. It holds what the gates need to know, and none of the text to be written."""

    kind = "call-started"
    call: str  # The client's id, which the events about this call repeat.
    tool: str
    action: Action = "other"
    cwd: str = ""  # For a call with steps.
    paths: tuple[str, ...] = ()  # For a file tool.
    command: str = ""
    steps: tuple[Step, ...] = ()  # Those of a command line, or one for a tool that its adapter does not know.
    subject: str = ""  # The kind of subagent asked for.
    words: tuple[str, ...] = ()  # Trigger words in the subagent's prompt.
    matched: tuple[str, ...] = ()  # The `content` patterns of guards that the new text matches,
    undecided: tuple[str, ...] = ()  # and those whose search of it ran out of time.
    unread: tuple[str, ...] = ()  # The destructive or guarded commands whose words stand in a line that does not parse.
    topics: tuple[str, ...] = ()  # The home files of the topics that the new text is about.
    copies: tuple[tuple[str, str], ...] = ()  # The installed copies that it changes, each with its source.
    claims: tuple[BodyClaims, ...] = ()  # Those of the bodies that it gives to pull requests.
    spares_hooks: bool = False  # It changes a file of the client's settings, but not the hook lines in it.
    late: bool = False  # We heard of it only when it ended, so no gate had a say.

    @property
    def has_check(self) -> bool:
        return any(step.check for step in self.steps)

    @property
    def writes(self) -> list[Write]:
        """The files that it names as its targets, by a file tool or on a command line."""
        if self.action == "edit":
            return [Write(path=path, how="modify") for path in self.paths]
        return [write for step in self.steps for write in step.writes]


class CallEnded(Event):
    """A tool has returned. What it read, edited and checked is logged just before."""

    kind = "call-ended"
    call: str
    outcome: Outcome = "ok"
    status: int | None = None  # A command line's exit status.
    task: str = ""  # The background task that it goes on as.
    output_file: str = ""  # Where the client puts that task's output.
    seconds: float | None = None
    scan: tuple[str, ...] = ()  # Work trees in which it may have changed files that it does not name.
    shared: tuple[str, ...] = ()  # Those of them in which another session had a call open meanwhile.


class TaskEnded(Event):
    """A command or a subagent in the background has finished."""

    kind = "task-ended"
    task: str
    status: int | None = None
