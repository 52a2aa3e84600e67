"""Taking a check's session through its plan: each command is run, watched, and logged as a call."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from supervisor.checking.changes import ContentWatch
from supervisor.checking.output_files import OutputFile, output_folder
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.processes import Exit, Launch, run_process
from supervisor.checking.session import CheckSession
from supervisor.checking.tree_lock import UNDER_WAY
from supervisor.events import CheckRan, Event
from supervisor.events.activity import ToolResult, ToolUse
from supervisor.files.text import decode_as_printed
from supervisor.shell.echoes import TIMED_OUT
from supervisor.state.session import Session

# A result that was only replayed is no evidence. This has Go, Turbo and Nx run their tasks anew.
_CACHES_OFF = 'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -count=1" TURBO_FORCE=true NX_SKIP_NX_CACHE=true'

# Only the first two say anything of the code.
Verdict = Literal["pass", "fail", "unknown", "cached", "missing", "timed out", "cancelled", "void"]


class Outcome(NamedTuple):
    """How one command ended."""

    planned: PlannedCommand
    verdict: Verdict
    status: int
    seconds: float
    runs: Sequence[CheckRan]  # As they were logged. A line such as `ruff check && pytest` has several.
    output: str  # Its start and its end, not redacted.
    output_file: Path
    changed_meanwhile: Sequence[str] = ()  # The files that made it void.


class Instrument(Protocol):
    """Something that measures commands while they run, such as their coverage."""

    def prepare(self, launch: Launch, state: Session) -> Launch:
        """What to start in place of a planned command, which is still the one that is logged."""

    def collect(self, outcome: Outcome, state: Session) -> Sequence[Event]:
        """The events to log once that command has ended, whatever its verdict."""


class Progress:
    """Hears how a run goes. This base class does nothing about it."""

    def starts(self, planned: PlannedCommand) -> None:
        """A command is about to start."""

    def prints(self, chunk: bytes) -> None:
        """It has printed something."""

    def ticks(self) -> None:
        """A moment has passed."""

    def ends(self, outcome: Outcome) -> None:
        """It has its verdict."""


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What commands are run with."""

    environment: Mapping[str, str]  # All of it. It is never logged.
    seconds_each: float = math.inf
    deadline: float = math.inf  # For all of them, by `time.monotonic`.
    is_cancelled: Callable[[], bool] = lambda: False  # It is asked many times a second, in the running thread.
    instrument: Instrument | None = None
    progress: Progress = Progress()  # noqa: RUF009  It has no state.


def run_plan(
    session: CheckSession, plan: Callable[[Session], Sequence[PlannedCommand]], conditions: Conditions
) -> list[Outcome]:
    """Run what `plan` names, one after another. If a program is missing, `plan` is asked for what may stand in.

    It stops at a void run, so that all the runs of a session are about the one content that its edits tell of.
    """
    outcomes: dict[tuple[str, str], Outcome] = {}
    queue = list(plan(session.state))
    while queue:
        planned = queue.pop(0)
        outcome = run_command(session, planned, conditions)
        if outcome.verdict == "cached":
            outcome = run_command(session, planned, conditions, without_caches=True)
        outcomes[planned.key] = outcome
        if outcome.verdict in ("cancelled", "void") or time.monotonic() >= conditions.deadline:
            break
        if outcome.verdict == "missing":
            known = {*outcomes, *(waiting.key for waiting in queue)}
            queue += [other for other in plan(session.state) if other.key not in known]
    return list(outcomes.values())


def run_command(
    session: CheckSession, planned: PlannedCommand, conditions: Conditions, *, without_caches: bool = False
) -> Outcome:
    """Run one command, and log it into the session. A run during which the content changed is logged as cancelled."""
    launch = Launch(planned.command, planned.folder, {**conditions.environment, UNDER_WAY: session.tree})
    if conditions.instrument:
        launch = conditions.instrument.prepare(launch, session.state)
    if without_caches:
        launch = launch._replace(command=f"{_CACHES_OFF}\n{launch.command}")
    use = session.start_call(planned.command, planned.folder)
    conditions.progress.starts(planned)

    watch = ContentWatch(session.changes, session.matters)
    with OutputFile(output_folder(session.tree, conditions.environment)) as file:
        end = _run_watched(launch, conditions, file, watch)
        output = decode_as_printed(file.content())
    changed = watch.changed_files()
    runs = session.end_call(_as_result(use, end, output, is_void=bool(changed)), planned.folder)
    session.survey()

    verdict = _verdict_of(end, runs, is_void=bool(changed))
    outcome = Outcome(planned, verdict, end.status, end.seconds, runs, output, file.path, changed)
    if conditions.instrument:
        session.log(conditions.instrument.collect(outcome, session.state))
    conditions.progress.ends(outcome)
    return outcome


def _run_watched(launch: Launch, conditions: Conditions, file: OutputFile, watch: ContentWatch) -> Exit:
    def on_output(chunk: bytes) -> None:
        file.add(chunk)
        conditions.progress.prints(chunk)

    def may_go_on() -> bool:
        watch.glance()
        conditions.progress.ticks()
        return not conditions.is_cancelled()

    seconds = min(conditions.seconds_each, conditions.deadline - time.monotonic())
    return run_process(launch, seconds=seconds, on_output=on_output, may_go_on=may_go_on)


def _as_result(use: ToolUse, end: Exit, output: str, *, is_void: bool) -> ToolResult:
    if is_void or end.ending == "cancelled":
        return ToolResult(use, outcome="cancelled", seconds=end.seconds)
    if end.ending == "timed out":
        return ToolResult(use, outcome="failed", status=TIMED_OUT, output=output, seconds=end.seconds)
    if end.status:
        return ToolResult(use, outcome="failed", status=end.status, output=output, seconds=end.seconds)
    return ToolResult(use, outcome="ok", status=0, output=output, seconds=end.seconds)


def _verdict_of(end: Exit, runs: Sequence[CheckRan], *, is_void: bool) -> Verdict:
    if end.ending == "cancelled":
        return "cancelled"
    if is_void:
        return "void"
    if any(run.verdict == "fail" for run in runs):
        return "fail"
    if end.ending == "timed out":
        return "timed out"
    if any(run.missing for run in runs):
        return "missing"
    if not runs or any(run.verdict != "pass" for run in runs):
        return "unknown"
    if any(run.cached for run in runs):
        return "cached"
    return "pass"
