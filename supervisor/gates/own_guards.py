"""No call that matches one of the user's `[[guards]]`."""

from collections.abc import Iterator, Sequence

from supervisor.events import CallStarted, Check, Step, Write
from supervisor.gates.base import Finding, Gate, Needs, Recording, Violation
from supervisor.policy.models import Guard, Policy
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.patterns import runs, steps_of
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import matches

_FILE_TOOL_STEP = 0  # A file tool's call has no steps, and counts as one.


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for guard in policy.guards:
        step_index = _matching_step(guard, state, call)
        if step_index is None:
            if guard.command in call.unread:
                yield Violation(f"We could not read this line, and it may run `{guard.command}`.", at_most="ask")
            continue
        subject = guard.command or ", ".join(guard.path) or guard.content
        reason = guard.message or f"The policy has a guard on `{subject}`."
        check = guard.unless_passed
        if check and _has_passed(check, state, call, before_step=step_index):
            continue
        if guard.content in call.undecided:
            doubt = f"The policy's guard on `{guard.content}` could not be checked: its search took too long."
            yield Violation(f"{doubt} {guard.message}".strip(), at_most="ask")
        elif not check:
            yield Violation(reason)
        elif state.edits.last.position < state.last_gap_at:
            yield Violation(f"{reason} We missed part of this session, and saw no `{check}` pass.", at_most="ask")
        else:
            yield Violation(f"{reason} `{check}` must pass after the last edit.")


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    if not state.calls.awaiting_scan:
        return None
    for guard in policy.guards:
        if guard.unless_passed and _matching_step(guard, state, call) is not None:
            return Needs(edits=True)
    return None


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    """The log keeps no written text, only which of the `content` patterns of its time that text matched."""
    for guard in policy.guards:
        if guard.content and all(guard not in old.guards for old in recording.policies):
            return bool(call.writes)
    return False


def _matching_step(guard: Guard, state: Session, call: CallStarted) -> int | None:
    """The index of the first step for which each condition of a guard holds or may hold, or None."""
    if guard.content:
        if guard.content not in call.matched and guard.content not in call.undecided:
            return None
        if not guard.command and not call.writes:
            return None  # The text is in a command that writes it nowhere.
    if not call.steps:
        if not guard.command and _path_holds(guard, state, call.writes):
            return _FILE_TOOL_STEP
        return None
    for index, step in enumerate(call.steps):
        if _command_holds(guard, step) and _path_holds(guard, state, step.writes):
            return index
    return None


def _command_holds(guard: Guard, step: Step) -> bool:
    """Whether a step runs the guard's command. A guard that names none is on every step that writes."""
    if guard.command:
        return runs(step, guard.command)
    return bool(step.writes) and step.runs != "never"


def _path_holds(guard: Guard, state: Session, writes: Sequence[Write]) -> bool:
    if not guard.path:
        return True
    return any(matches(write.path, guard.path, state.context.project, state.context.home) for write in writes)


def _has_passed(command: str, state: Session, call: CallStarted, *, before_step: int) -> bool:
    """Whether a check will have passed since the last edit by the time that a step runs: in its line, or earlier."""
    edits_in_line = [index for index, step in enumerate(call.steps[:before_step]) if _edits_more_than_prose(step)]
    if call.steps:
        for index in call.steps[before_step].given.passed:
            follows_edits = all(index > edit for edit in edits_in_line)
            if follows_edits and _is_run_of(command, call.steps[index].check, state):
                return True
    if edits_in_line:
        return False

    failed_at = [run.point for run in state.checks.red if _is_run_of(command, run.check, state)]
    must_follow = max([state.edits.last, *failed_at])
    passes = state.checks.passes.values()
    return any(run.point > must_follow and _is_run_of(command, run.check, state) for run in passes)


def _edits_more_than_prose(step: Step) -> bool:
    return step.effect == "writes" and any(kind_of(write.path) != "prose" for write in step.writes)


def _is_run_of(command: str, check: Check | None, state: Session) -> bool:
    """Whether a check is that very command, or another spelling that selects at least as much."""
    if check is None:
        return False
    if check.configured == command:
        return True
    if check.tree != state.context.project:
        return False
    wanted_checks = [step.check for step in steps_of(command, check.root or state.context.project) if step.check]
    for wanted in wanted_checks:
        # The command was analysed with no look at the disk, so it knows neither its package nor its tree.
        placed = wanted.model_copy(update={"root": check.root, "tree": check.tree})
        if not includes(check, placed):
            return False
    return bool(wanted_checks)


GATE = Gate(
    name="own-guards",
    default="deny",
    rule="interaction",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
    is_undecidable=is_undecidable,
)
