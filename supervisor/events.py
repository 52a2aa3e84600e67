"""The vocabulary of the log: frozen, versioned events, and the values that they hold.

A field may be added with a default. Any other change takes a new `version`, and the old one must still decode.
"""

from typing import ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

Mode = Literal["off", "watch", "warn", "ask", "deny"]
MODES: tuple[Mode, ...] = ("off", "watch", "warn", "ask", "deny")
Origin = Literal["live", "spool", "import"]
Action = Literal["read", "edit", "shell", "delegate", "ask", "other"]
Outcome = Literal["ok", "failed", "cancelled", "background"]
CheckKind = Literal["test", "types", "lint", "build"]
CheckVerdict = Literal["pass", "fail", "unknown"]
PhaseState = Literal["pending", "in_progress", "completed", "failed", "skipped"]
LineRange = tuple[int, int]

# What a command may do, mildest first: only look; act, but on no file's content; move git's history; run a
# check; write just the files it names; reformat; anything.
Effect = Literal["looks", "acts", "moves", "checks", "writes", "formats", "unknown"]

# A digest is the start of git's id for the content, or one of these.
ABSENT = "absent"
UNKNOWN = ""

# Stands in front of each part of a shell word whose value only the running shell knows.
UNRESOLVED = "\ufffc"

# In place of a prompt's text, which then reads as one that was cut.
WITHHELD = "…"

# The events that belong to no session: trust, pauses, reports.
GLOBAL = ""
# The session of the events that `install` and `doctor` send to prove the chain.
PROBE = "supervisor-probe"
# The session of the harness's snapshots, which are too large to load at each start.
HARNESS = "supervisor-harness"
NO_SESSIONS = (GLOBAL, PROBE, HARNESS)


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Cut(Value):
    """One filter between a command's output and the agent's eyes."""

    kind: Literal["lines", "match", "other"]
    slices: tuple[tuple[int | None, int | None], ...] = ()
    pattern: str = ""


View = tuple[Cut, ...]


class Shown(Value):
    path: str
    view: View = ()


class Write(Value):
    path: str
    how: Literal["replace", "append", "modify", "delete"] = "replace"
    recursive: bool = False


class Check(Value):
    """A runner, a package root and a selection of tests."""

    runner: str
    kind: CheckKind
    root: str = ""
    tree: str = ""
    targets: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    task: str = ""  # The package script or make target through which it ran.
    inner: tuple[str, ...] = ()  # The runners inside a task that has several.
    launcher: str = ""  # The program that ran the task.
    configured: str = ""  # The `[[checks]]` command that it is.
    invocation: str = ""  # How to run it again from its root, where that is known.


class Implies(Value):
    """The steps, by index, that are sure to have passed and failed."""

    passed: tuple[int, ...] = ()
    failed: tuple[int, ...] = ()


class Echo(Value):
    """Text that the command line prints itself. `after` is set where an exit status stands before it."""

    before: str
    after: str | None = None
    if_zero: Implies = Implies()
    if_nonzero: Implies = Implies()


class Step(Value):
    """One simple command of a command line, with its wrappers taken off."""

    argv: tuple[str, ...]
    cwd: str | None
    effect: Effect = "looks"
    wrappers: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # Names set for this command alone.
    fed: str = ""  # The first line of a here-document that git takes as its message.
    opens: tuple[str, ...] = ()  # Files whose content it takes in, shown or not.
    shows: tuple[Shown, ...] = ()
    writes: tuple[Write, ...] = ()
    check: Check | None = None
    echo: Echo | None = None
    given: Implies = Implies()  # What must have happened, among the checks, for this step to run.
    runs: Literal["always", "maybe", "never"] = "always"
    background: bool = False
    success_shows: bool = False  # Status 0 of the whole line proves that this step passed.
    failure_shows: bool = False  # Any other status proves that it failed.
    view: View | None = ()  # None where its output reaches nobody.
    errors_hidden: bool = False
    output_file: str = ""


class Event(Value):
    kind: ClassVar[str]
    version: ClassVar[int] = 1
    agent: str = ""  # Empty for a session's main agent.


# What the client said


class SessionStarted(Event):
    kind = "session-started"
    source: Literal["new", "resume", "clear"] = "new"


class SessionEnded(Event):
    kind = "session-ended"


class Compacted(Event):
    kind = "compacted"


class Prompted(Event):
    kind = "prompted"
    text: str = ""
    words: tuple[str, ...] = ()  # The policy's trigger words in the whole text, which may be longer than `text`.
    skip: bool = False


class CallStarted(Event):
    kind = "call-started"
    call: str
    tool: str
    action: Action = "other"
    cwd: str = ""
    paths: tuple[str, ...] = ()
    command: str = ""
    steps: tuple[Step, ...] = ()
    subject: str = ""  # The kind of subagent asked for.
    words: tuple[str, ...] = ()  # Trigger words in the subagent's prompt.
    matched: tuple[str, ...] = ()  # The `content` patterns of guards that the new text matches.
    topics: tuple[str, ...] = ()  # The home files of the topics that the new text is about.
    copies: tuple[tuple[str, str], ...] = ()  # The installed copies that it changes, each with its source.
    spares_hooks: bool = False  # It changes a file of the client's settings, but not the hook lines in it.
    late: bool = False  # We heard of it only when it ended, so no gate had a say.

    @property
    def writes(self) -> list[Write]:
        if self.action == "edit":
            return [Write(path=path, how="modify") for path in self.paths]
        return [write for step in self.steps for write in step.writes]


class CallEnded(Event):
    kind = "call-ended"
    call: str
    outcome: Outcome = "ok"
    status: int | None = None
    task: str = ""  # The background task that it goes on as.
    output_file: str = ""
    seconds: float | None = None
    scan: tuple[str, ...] = ()  # Work trees in which it may have changed files that it does not name.
    shared: tuple[str, ...] = ()  # Those of them in which another session had a call open meanwhile.


class TaskEnded(Event):
    kind = "task-ended"
    task: str
    status: int | None = None


class AgentStarted(Event):
    kind = "agent-started"
    name: str = ""


class Stopping(Event):
    """The main agent ends its turn, or a subagent its work."""

    kind = "stopping"
    message: str = ""
    excuse: str = ""  # What follows `UNVERIFIED:`.
    tasks: tuple[str, ...] | None = None  # Background tasks that still run, where the client says.
    commands: tuple[str, ...] = ()  # Those of them that are checks.


class FacetUsed(Event):
    kind = "facet-used"
    facet: Literal["skill", "agent", "rule", "mcp"]
    name: str


class FacetsOffered(Event):
    kind = "facets-offered"
    facet: Literal["skill", "agent", "mcp"]
    names: tuple[str, ...]


class HookRan(Event):
    """One of the user's own hooks."""

    kind = "hook-ran"
    command: str
    seconds: float = 0
    failed: bool = False


class Unrecognised(Event):
    kind = "unrecognised"
    name: str


# What the observers found


class ContextSeen(Event):
    kind = "context-seen"
    client: str
    by: str = ""  # The version of supervisor that decides from here on.
    project: str = ""
    home: str = ""
    unattended: bool = False
    can_ask: bool = True  # Whether the client can put a call to the user.
    question_tool: str = ""
    own_state: str = ""  # The folder of the log.
    own_settings: tuple[str, ...] = ()  # The policies, and the way to the shim.
    own_hooks: tuple[str, ...] = ()  # The client's files that may hold hook lines.


class PolicyInForce(Event):
    kind = "policy-in-force"
    policy: str  # As JSON.
    problems: tuple[str, ...] = ()
    paused: tuple[str, ...] = ()  # Gates, or "*".


class Bar(Value):
    """What a text holds that sets how hard checks are to pass, or by how much an edit changed that."""

    tests: int = 0
    skips: int = 0
    suppressions: int = 0

    def plus(self, other: "Bar", sign: int = 1) -> "Bar":
        return Bar(**{name: count + sign * getattr(other, name) for name, count in self})


class FileSeen(Event):
    kind = "file-seen"
    path: str
    digest: str
    lines: int | None = None
    bar: Bar | None = None
    named: str = ""  # The path by which the policy knows it, where that is a link.


class FileRead(Event):
    kind = "file-read"
    path: str
    digest: str = UNKNOWN
    ranges: tuple[LineRange, ...] | None = None  # None for all of it.
    lines: int | None = None
    via: Literal["tool", "shell", "mention", "client", "startup"] = "tool"


class FileEdited(Event):
    kind = "file-edited"
    path: str
    tree: str = ""
    before: str = UNKNOWN
    after: str = UNKNOWN
    call: str = ""
    step: int | None = None  # Its place in a command line.
    whole: bool = False  # The agent wrote all of the content.
    formatted: bool = False
    unsure: bool = False
    bar: Bar | None = None


class CheckRan(Event):
    """A later event with the same call and step takes the place of an earlier one."""

    kind = "check-ran"
    call: str
    step: int
    command: str
    check: Check
    verdict: CheckVerdict | None  # None where it turned out to be no run.
    masked: bool = False
    running: bool = False
    cached: bool = False
    stashed: bool = False  # It ran between `git stash` and its pop.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()
    tail: str = ""
    seconds: float | None = None
    output_file: str = ""


class FoundCheck(Value):
    command: str
    kind: CheckKind
    root: str
    seconds: float | None = None


class ProjectSeen(Event):
    kind = "project-seen"
    tree: str
    paths: tuple[str, ...] = ()  # The edited files that it was asked about.
    ignored: tuple[str, ...] = ()
    checks: tuple[FoundCheck, ...] = ()
    gone: bool = False


class TreeScanned(Event):
    kind = "tree-scanned"
    call: str
    complete: bool = True


class TreeSeen(Event):
    """What git says of a work tree, taken for the decision that follows."""

    kind = "tree-seen"
    tree: str
    staged: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    stashes: int = 0
    merging: bool = False
    hook_checks: bool = False


class RoomSeen(Event):
    """A task room that a call is about to change."""

    kind = "room-seen"
    call: str
    path: str
    gives_up: bool = False  # It writes a result that says it is blocked.
    closing: str = ""  # Where it writes a result that takes a passing check: a digest of the room's content.
    bar: tuple[str, ...] = ()  # The files of the bar that it may weaken.


class RoomChecked(Event):
    kind = "room-checked"
    path: str
    passed_on: str = ""  # The room's content, where the check passed.


class PhaseSeen(Value):
    id: str
    state: PhaseState
    layer: int
    outputs: tuple[str, ...] = ()
    workers: int | None = None
    written: tuple[str, ...] = ()


class RunSeen(Event):
    """A pipeline's run that a call bears on."""

    kind = "run-seen"
    call: str
    path: str
    config: tuple[str, ...]  # The definition first.
    phases: tuple[PhaseSeen, ...]
    faults: tuple[str, ...] = ()  # Of the state file that the call would write.


class PhaseChanged(Event):
    kind = "phase-changed"
    run: str
    phase: str
    state: PhaseState


class ContractSeen(Event):
    kind = "contract-seen"
    name: str
    missing: tuple[str, ...] = ()
    has_verdict: bool = False


class News(Event):
    """Something to tell the user, or the agent, at the next moment that the client shows."""

    kind = "news"
    text: str
    to: Literal["user", "agent"] = "user"
    again: bool = False  # Even if it was said before.


class Gap(Event):
    kind = "gap"
    cause: str


# What we answered


class Objection(Value):
    gate: str
    mode: Mode
    reason: str
    rule: str = ""
    cause: str = ""
    subjects: tuple[str, ...] = ()


class Notice(Value):
    text: str
    cause: str
    to: Literal["user", "agent"] = "user"


class Override(Value):
    """A gate gave way."""

    gate: str
    how: Literal["bound", "excuse", "pause"]
    subjects: tuple[str, ...] = ()


class Verdict(Value):
    objections: tuple[Objection, ...] = ()
    notices: tuple[Notice, ...] = ()
    overrides: tuple[Override, ...] = ()
    errors: tuple[str, ...] = ()

    @property
    def mode(self) -> Mode:
        return max((objection.mode for objection in self.objections), key=MODES.index, default="off")


SILENCE = Verdict()


class Decided(Event):
    """A verdict other than silence, on the event at position `saw`."""

    kind = "decided"
    saw: int
    by: str
    verdict: Verdict
    call: str = ""


# What the user and the daemon did, outside any session


class Trusted(Event):
    kind = "trusted"
    repository: str
    digest: str  # Empty where trust is taken back.


class Paused(Event):
    kind = "paused"
    project: str = ""
    gate: str = "*"
    until: float | None = None


class Resumed(Event):
    kind = "resumed"


class PolicyLoaded(Event):
    """The last good text of a policy file, which stays in force over a restart."""

    kind = "policy-loaded"
    path: str
    digest: str
    policy: str


class ReportWritten(Event):
    kind = "report-written"
    month: str
    path: str


class Installed(Event):
    """What an install left in a client's folder. An uninstall leaves nothing."""

    kind = "installed"
    client: str
    hook_lines: tuple[tuple[str, int], ...] = ()  # How many each file has.
    stamp: str = ""
    sources: tuple[str, ...] = ()  # The folders of the user's own layers.
    copies: tuple[tuple[str, str], ...] = ()  # Each with its source.


class Drift(Value):
    kind: Literal["source-changed", "copy-edited", "file-missing", "stamp-missing", "hook-gone", "fact", "room"]
    subject: str
    message: str
    project: str = ""
    since: float = 0
    heals: int = 0  # How often a fact's `heal` has run since it last held.


class DriftSeen(Event):
    """All that has drifted in one scope: `files`, or a project's facts, or a folder of rooms."""

    kind = "drift-seen"
    scope: str
    drift: tuple[Drift, ...] = ()


class Swept(Event):
    kind = "swept"
    folder: str
    suspects: int = 0


class ReportAnnounced(Event):
    kind = "report-announced"


class Tidied(Event):
    kind = "tidied"
    how: Literal["forgot", "archived", "imported", "salvaged"]
    hold_until: float = 0  # Retention waits, so that what was imported can be looked at.


class FacetSeen(Value):
    key: str
    standing_tokens: int = 0  # What every session pays for it.


class HarnessSeen(Event):
    kind = "harness-seen"
    facets: tuple[FacetSeen, ...] = ()


class Record(NamedTuple):
    """An event at its place in the log."""

    position: int
    time: float
    origin: Origin
    event: Event


EVENT_TYPES: dict[str, type[Event]] = {event_type.kind: event_type for event_type in Event.__subclasses__()}
