"""Playing planned commands as calls of a check's session, and reading their verdicts.

The functions here are generators. Each yields an instruction to execute a command, and is sent how that went. So
whoever drives them decides where a command runs, and that need not be in this process.
"""

import math
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from supervisor.checking.changes import ContentWatch
from supervisor.checking.messages import Executed, Execution, Instruction
from supervisor.checking.outcomes import Outcome, Verdict
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.processes import Launch
from supervisor.checking.session import CheckSession
from supervisor.events import CheckRan
from supervisor.events.activity import ToolResult, ToolUse
from supervisor.evidence.declared import check_of_command
from supervisor.shell.echoes import TIMED_OUT
from supervisor.state.session import Session

# A result that was only replayed is no evidence. This has Go, Turbo and Nx run their tasks anew.
_CACHES_OFF = 'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -count=1" TURBO_FORCE=true NX_SKIP_NX_CACHE=true'


class Instrument(Protocol):
    """Something that measures commands while they run, such as their coverage."""

    def prepare(self, launch: Launch) -> Launch:
        """What to start in place of a planned command, which is still the one that is logged."""

    def collect(self, outcome: Outcome) -> None:
        """Take in what that command has left, whatever its verdict."""


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What commands are run with."""

    environment: Mapping[str, str]  # All of it. It is never logged.
    seconds_each: float = math.inf
    deadline: float = math.inf  # For all of them, by `time.monotonic`.
    instrument: Instrument | None = None


def call_all(
    session: CheckSession, plan: Callable[[Session], Sequence[PlannedCommand]], conditions: Conditions
) -> Generator[Instruction, Executed | None, list[Outcome]]:
    """Go through what `plan` names. If a program is missing, `plan` is asked for what may stand in.

    It stops at a void run, so that all the runs of a session are about the one content that its edits tell of.
    """
    outcomes: dict[tuple[str, str], Outcome] = {}
    queue = list(plan(session.state))
    while queue:
        planned = queue.pop(0)
        outcome = yield from call(session, planned, conditions)
        outcomes[planned.key] = outcome
        if outcome.verdict == "void":
            break
        if outcome.verdict == "missing":
            known = {*outcomes, *(waiting.key for waiting in queue)}
            others = [other for other in plan(session.state) if other.key not in known]
            queue += [other for other in others if _may_stand_in(other, outcome, session.tree)]
    return list(outcomes.values())


def _may_stand_in(other: PlannedCommand, missing: Outcome, tree: str) -> bool:
    """A linter's pass would settle a file whose tests cannot be run, and so hide that they were not."""
    check = check_of_command(other.command, other.folder, tree)
    return check is not None and any(run.check.kind == check.kind for run in missing.runs)


def call(
    session: CheckSession, planned: PlannedCommand, conditions: Conditions
) -> Generator[Instruction, Executed | None, Outcome]:
    """Have a command executed, and once more if it only replayed a cache."""
    outcome = yield from _call_once(session, planned, conditions, without_caches=False)
    if outcome.verdict == "cached":
        outcome = yield from _call_once(session, planned, conditions, without_caches=True)
    return outcome


def _call_once(
    session: CheckSession, planned: PlannedCommand, conditions: Conditions, *, without_caches: bool
) -> Generator[Instruction, Executed | None, Outcome]:
    """A run during which the content changed is logged as cancelled, and so vouches for nothing."""
    launch = Launch(planned.command, planned.folder, conditions.environment)
    if conditions.instrument:
        launch = conditions.instrument.prepare(launch)
    if without_caches:
        launch = launch._replace(command=f"{_CACHES_OFF}\n{launch.command}")
    use = session.start_call(planned.command, planned.folder)
    watch = ContentWatch(session.changes, session.matters)

    execution = Execution(
        title=planned.command,
        command=launch.command,
        folder=launch.folder,
        tree=session.tree,
        environment=launch.environment,
        seconds=min(conditions.seconds_each, conditions.deadline - time.monotonic()),
        watched=watch.files_to_glance_at(),
    )
    done = yield Instruction(execution=execution)
    assert done

    changed = sorted({*done.differed, *watch.changed_files()})
    runs = session.end_call(_as_result(use, done, is_void=bool(changed)), planned.folder)
    if done.status and _should_exit_with_zero(runs, session.state):
        # Some part failed that is no check to us, such as a `trap` that cleans up.
        runs = [run.model_copy(update={"verdict": "unknown"}) for run in runs]
        session.log(runs)
    session.survey()
    verdict = _verdict_of(done, runs, is_void=bool(changed))
    outcome = Outcome(planned, verdict, done.status, done.seconds, runs, done.output, Path(done.output_file), changed)
    if conditions.instrument:
        conditions.instrument.collect(outcome)
    return outcome


def _should_exit_with_zero(runs: Sequence[CheckRan], state: Session) -> bool:
    """Whether all have passed. A declared check with `expect` may do so with another status, as `grep` does."""
    expecting = {check.command for check in state.policy.checks if check.expect}
    return all(run.verdict == "pass" and run.check.configured not in expecting for run in runs)


def _as_result(use: ToolUse, done: Executed, *, is_void: bool) -> ToolResult:
    if is_void or done.ending == "cancelled":
        return ToolResult(use, outcome="cancelled", seconds=done.seconds)
    if done.ending == "timed out":  # Its output is left out, since some runners report a test that we ended as failed.
        return ToolResult(use, outcome="failed", status=TIMED_OUT, seconds=done.seconds)
    if done.status:
        return ToolResult(use, outcome="failed", status=done.status, output=done.output, seconds=done.seconds)
    return ToolResult(use, outcome="ok", status=0, output=done.output, seconds=done.seconds)


def _verdict_of(done: Executed, runs: Sequence[CheckRan], *, is_void: bool) -> Verdict:
    if done.ending == "cancelled":
        return "cancelled"
    if is_void:
        return "void"
    if done.ending == "timed out":
        return "timed out"
    if any(run.verdict == "fail" for run in runs):
        return "fail"
    if any(run.missing for run in runs):
        return "missing"
    if not runs or any(run.verdict != "pass" for run in runs):
        return "unknown"
    if any(run.cached for run in runs):
        return "cached"
    return "pass"
