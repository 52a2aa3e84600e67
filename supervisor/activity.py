"""What a client says has happened, in neutral terms.

These hold raw text (commands, output, file content), so they are never stored. Observers turn them into events.
"""

from dataclasses import dataclass
from pathlib import Path

from supervisor.events import Action, Event, FacetUsed, LineRange, Outcome


@dataclass(slots=True)
class ToolUse:
    call: str
    tool: str
    action: Action = "other"
    paths: tuple[str, ...] = ()
    command: str = ""
    new_text: str = ""
    old_text: str = ""
    whole: bool = False  # `new_text` is the file's entire content.
    subject: str = ""
    prompt: str = ""
    anonymous: bool = False  # The client gives no id, so `call` is the same for all calls that are alike.


@dataclass(slots=True)
class ToolResult:
    use: ToolUse
    outcome: Outcome = "ok"
    status: int | None = None
    output: str = ""
    shown: int | None = None  # How many characters of `output` the agent saw, where not all.
    cut_short: bool = False  # `output` lacks its end.
    output_file: str = ""
    ranges: tuple[LineRange, ...] | None = None
    lines: int | None = None
    old_content: str | None = None
    new_content: str | None = None  # Only transcripts give it. Live, the disk is asked.
    created: bool = False
    ran_in: str = ""  # The folder of a command, where the client tells it only afterwards.
    task: str = ""  # The background task that it started.
    finished: "TaskResult | None" = None  # A task or subagent that it saw end.
    facet: FacetUsed | None = None
    seconds: float | None = None


@dataclass(slots=True)
class TaskResult:
    task: str
    status: int | None = None
    cancelled: bool = False
    output: str | None = None
    output_file: str = ""


@dataclass(slots=True)
class Mention:
    path: str
    ranges: tuple[LineRange, ...] | None = None


@dataclass(slots=True)
class Prompt:
    text: str
    mentions: tuple[Mention, ...] = ()


@dataclass(slots=True)
class Stop:
    message: str = ""
    tasks: tuple[str, ...] | None = None
    commands: tuple[str, ...] = ()


@dataclass(slots=True)
class InstructionsLoaded:
    path: str
    lasting: bool  # The client loads it for every agent, and again after compaction.


Happening = ToolUse | ToolResult | TaskResult | Prompt | Stop | InstructionsLoaded | Event


@dataclass(slots=True)
class Activity:
    session: str
    happenings: list[Happening]
    cwd: str = ""
    agent: str = ""
    unattended: bool = False
    moment: str = ""  # The client's own name for this hook, which its reply may have to repeat.


@dataclass(frozen=True, slots=True)
class Transcript:
    """A session's own file, then those of its subagents."""

    client: str
    project: str
    files: list[Path]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)


@dataclass(slots=True)
class Passage:
    """One moment of a transcript. Its id is the same in every copy, resumed and forked ones too."""

    id: str
    time: float
    activity: Activity


@dataclass(slots=True)
class Headway:
    skipped_lines: int = 0
