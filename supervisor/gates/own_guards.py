"""No call that matches one of the user's `[[guards]]`."""

from collections.abc import Iterator

from supervisor.events import CallStarted, Check
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.policy.models import Guard, Policy
from supervisor.shell.patterns import runs, steps_of
from supervisor.state.checks import includes
from supervisor.state.session import Session
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import matches


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for guard in policy.guards:
        at = matching_step(guard, state, call)
        if at is None or (guard.unless_passed and has_passed(guard.unless_passed, state, call, at)):
            continue
        subject = guard.command or ", ".join(guard.path) or guard.content
        reason = guard.message or f"The policy has a guard on `{subject}`."
        if not guard.unless_passed:
            yield Violation(reason)
        elif state.edits.last[0] < state.blind_at:
            yield Violation(
                f"{reason} We missed part of this session, and saw no `{guard.unless_passed}` pass.", at_most="ask"
            )
        else:
            yield Violation(f"{reason} `{guard.unless_passed}` must pass after the last edit.")


def matching_step(guard: Guard, state: Session, call: CallStarted) -> int | None:
    """Each condition that the guard gives must hold. A file tool's call is step 0."""
    project, home = state.context.project, state.context.home
    if guard.content and (guard.content not in call.matched or not (guard.command or call.writes)):
        return None
    if not call.steps:
        named = not guard.path or any(matches(write.path, guard.path, project, home) for write in call.writes)
        return 0 if named and not guard.command else None
    for index, step in enumerate(call.steps):
        named = any(matches(write.path, guard.path, project, home) for write in step.writes)
        is_it = runs(step, guard.command) if guard.command else bool(step.writes) and step.runs != "never"
        if is_it and (named or not guard.path):
            return index
    return None


def has_passed(command: str, state: Session, call: CallStarted, at: int) -> bool:
    edits = [
        index
        for index, step in enumerate(call.steps[:at])
        if step.effect == "writes" and any(kind_of(write.path) != "prose" for write in step.writes)
    ]
    in_line = (index for index in (call.steps[at].given.passed if call.steps else ()) if index > max(edits, default=-1))
    if any(is_run_of(command, call.steps[index].check, state) for index in in_line):
        return True
    passes = [run for run in state.checks.passes.values() if is_run_of(command, run.check, state)]
    failures = [run.moment for run in state.checks.red if is_run_of(command, run.check, state)]
    return not edits and any(run.moment > max([state.edits.last, *failures]) for run in passes)


def is_run_of(command: str, check: Check | None, state: Session) -> bool:
    """That very command, or another spelling that selects at least as much."""
    if check is None or check.configured == command:
        return check is not None
    wanted = [step.check for step in steps_of(command, check.root or state.context.project) if step.check]
    placed = (each.model_copy(update={"root": check.root, "tree": check.tree}) for each in wanted)
    return bool(wanted) and check.tree == state.context.project and all(includes(check, each) for each in placed)


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    rests_on_edits = (guard for guard in policy.guards if guard.unless_passed and state.calls.unscanned)
    return Needs(edits=True) if any(matching_step(guard, state, call) is not None for guard in rests_on_edits) else None


GATE = Gate("own-guards", "deny", "interaction", (CallStarted,), judge, needs)
