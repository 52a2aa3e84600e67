"""No call that matches one of the user's `[[guards]]`."""

from collections.abc import Iterator
from dataclasses import replace

from supervisor.events import CallStarted, Check, Step
from supervisor.evidence.branches import branch_at, branch_matches
from supervisor.evidence.guards import GuardedAct, guarded_acts
from supervisor.gates.base import Finding, Gate, Grounds, Needs, Recording, Violation
from supervisor.gates.shared.let_off import exact_command, is_let_off
from supervisor.policy.models import Guard, Policy
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.patterns import steps_of
from supervisor.state.selections import includes
from supervisor.state.session import Session


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for guard in policy.guards:
        if guard.mode != "off" and (violation := _violation_of(guard, state, call)):
            yield replace(violation, mode=guard.mode)


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    if not state.calls.awaiting_scan:
        return None
    for guard in policy.guards:
        if guard.unless_passed and any(guarded_acts(guard, state, call)):
            return Needs(edits=True)
    return None


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    """The log keeps no written text, only which `content` patterns of its time matched. Older logs have no branch."""
    for guard in policy.guards:
        if guard.content and all(guard not in old.guards for old in recording.policies) and call.writes:
            return True
        if guard.branch and state.branch is None and any(guarded_acts(guard, state, call)):
            return True
    return False


def _violation_of(guard: Guard, state: Session, call: CallStarted) -> Violation | None:
    """The first that is certain, or else the first that is only put to the user. Its grounds are those of all."""
    violations = []
    if guard.command in call.unread:
        reason = f"We could not read this line, and it may run `{guard.command}`."
        grounds = Grounds(commands=(call.command.strip(),), guard=guard, matters=(f"{reason}\n{call.command}",))
        violations.append(Violation(reason, at_most="ask", grounds=grounds))
    for act in guarded_acts(guard, state, call):
        violation = _judge_act(guard, act, state, call)
        if violation and guard.branch:
            violation = _as_the_branch_has_it(violation, guard, act, state, call)
        if violation:
            violations.append(replace(violation, grounds=_grounds_of(guard, act, violation, state, call)))
    # Each on its own, before they are joined: the user may have let off one step of the line, and not the next.
    violations = [each for each in violations if not is_let_off(state, call, GATE.name, each)]
    if not violations:
        return None
    first = next((each for each in violations if each.at_most == "deny"), violations[0])
    grounds = replace(
        first.grounds,
        commands=tuple(command for each in violations for command in each.grounds.commands),
        paths=tuple(path for each in violations for path in each.grounds.paths),
        matters=tuple(matter for each in violations for matter in each.grounds.matters or ()),
    )
    return replace(first, grounds=grounds)


def _grounds_of(guard: Guard, act: GuardedAct, violation: Violation, state: Session, call: CallStarted) -> Grounds:
    """A guard on a command is about that exact command, and any other about the file that is written."""
    grounds = Grounds(guard=guard, lapses_at_edit=bool(guard.unless_passed))
    if guard.unless_passed:
        grounds = replace(grounds, mend=f"`{guard.unless_passed}` must pass after the last edit.")
    if not guard.command:
        grounds = replace(grounds, paths=(act.place or "",))
    elif guard.content:  # That text may stand anywhere in the line.
        grounds = replace(grounds, commands=(call.command.strip(),))
    else:
        grounds = replace(grounds, commands=(exact_command(state, call, call.steps[act.step]),))
    matter = "\n".join([guard.subject, violation.reason, *grounds.commands, *grounds.paths])
    return replace(grounds, matters=(matter,))


def _judge_act(guard: Guard, act: GuardedAct, state: Session, call: CallStarted) -> Violation | None:
    reason = guard.message or f"The policy has a guard on `{guard.subject}`."
    check = guard.unless_passed
    if check and _has_passed(check, state, call, before_step=act.step):
        return None
    if guard.content in call.undecided:
        doubt = f"The policy's guard on `{guard.content}` could not be checked: its search took too long."
        return Violation(f"{doubt} {guard.message}".strip(), at_most="ask")
    if not check:
        return Violation(reason)
    if state.edits.last.position < state.last_gap_at:
        return Violation(f"{reason} We missed part of this session, and saw no `{check}` pass.", at_most="ask")
    return Violation(f"{reason} `{check}` must pass after the last edit.")


def _as_the_branch_has_it(
    violation: Violation, guard: Guard, act: GuardedAct, state: Session, call: CallStarted
) -> Violation | None:
    """A guard is lifted only where the branch is known to be another. A doubt is put to the user."""
    expected = branch_at(act.place, call, act.step, state)
    if expected.intended and branch_matches(expected.intended, guard.branch):
        return replace(violation, reason=f"{violation.reason} The branch is `{expected.intended}`.")
    if expected.intended is None or None in expected.otherwise:
        doubt = f"The guard holds on `{', '.join(guard.branch)}`, and we cannot tell which branch this would be on."
    elif guarded := [branch for branch in expected.otherwise if branch and branch_matches(branch, guard.branch)]:
        doubt = f"This may still be on `{guarded[0]}`. Switch branch in a call of its own first."
    else:
        return None
    return Violation(f"{violation.reason} {doubt}", at_most="ask")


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
