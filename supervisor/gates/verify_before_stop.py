"""No end of a turn with the session's own code changes unchecked, or with a check still red."""

from collections.abc import Iterator

from supervisor.events import CallEnded, Notice, Override, Stopping
from supervisor.evidence.debt import Debt, owed
from supervisor.gates.base import Finding, Gate, Needs, Violation, tell_user
from supervisor.gates.verifying import failure, files, rests_on_a_gap, too_slow, unchecked, what_is_missing, what_to_run
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line

WAY_OUT = "If you can't, end your message with a line `UNVERIFIED: <why>`."


def judge(policy: Policy, state: Session, event: Stopping | CallEnded) -> Iterator[Finding]:
    if isinstance(event, CallEnded):
        yield from how_to_get_a_verdict(state, event)
    elif not event.agent:
        yield from judge_stop(policy, state, event)


def judge_stop(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    settings, debt = policy.gates.stop, owed(state)
    changes = unchecked(policy, settings, debt)
    slow = too_slow(policy, settings, state, changes)
    changes = [change for change in changes if change not in slow]
    uncommitted = uncommitted_files(state) if settings.require_clean else ""
    missing = f"{what_is_missing(state, changes, debt.red)} {uncommitted}".strip()
    busy = still_at_work(state, stop)
    last_trouble = max([state.edits.last, *(change.moment for change in changes)])
    settled = state.loops.gave_way_at.get(GATE.name, -1) > last_trouble[0]

    if missing and not settled:
        if stop.excuse:
            yield Override(gate=GATE.name, how="excuse")
            yield tell_user(f"Unverified: {stop.excuse} ({missing})", f"excuse at {last_trouble}")
        elif busy:
            yield tell_user(f"{missing} {busy} is still running.")
        elif state.loops.stopped_enough(""):
            yield Override(gate=GATE.name, how="bound")
            yield tell_user(
                f"The agent was sent back twice and stops unverified. {missing}", f"bound at {last_trouble}"
            )
        elif not uncommitted and rests_on_a_gap(state, changes, debt.red):
            yield Violation(f"{missing} We missed part of this session, so this may be wrong.", at_most="warn")
        else:
            mend = f"{what_to_run(state, changes, debt.red)}." if changes or debt.red else "Commit or revert them."
            steps = "".join(f"\n- {item}" for item in settings.self_check)
            reason = f"{missing} {mend} {WAY_OUT}" + (f"\nAlso confirm each of these:{steps}" if steps else "")
            yield Violation(reason, cause=missing)
            return
    if slow:
        yield tell_user(f"Not checked, as the check is slow: {files(state, slow)}. {what_to_run(state, slow, [])}.")
    yield from what_blocks_nothing(state, debt, busy)


def what_blocks_nothing(state: Session, debt: Debt, busy: str) -> Iterator[Notice]:
    for run in dict.fromkeys(debt.unclear.values()):
        doubt = "gave only cached results" if run.event.cached else "gave no verdict that we could read"
        doubt = "is still running" if run.event.running and busy else doubt
        changes = [change for change, since in debt.unclear.items() if since is run]
        yield tell_user(f"`{one_line(run.event.command)}` {doubt}, so {files(state, changes)} may be unverified.")
    for run in state.checks.red if not debt.unclear else ():
        if run.outdated and not (run.waived or run.baseline):
            yield tell_user(f"`{one_line(run.name)}` failed before the last edits, and has not passed in full since.")
    if debt.red_before:
        failures = listed(dict.fromkeys(failure(run) for run in debt.red_before), most=3)
        yield tell_user(f"Failing, but not through this session's edits: {failures}.")
    if debt.config and any(state.found.get(change.tree) for change in debt.config):
        yield tell_user(f"Configuration changed and no check has passed since: {files(state, debt.config)}.")


def still_at_work(state: Session, stop: Stopping) -> str:
    """A check or a subagent in the background. The client wakes the agent when it ends."""
    for task, call in state.calls.tasks.items():
        if (stop.tasks is None or task in stop.tasks) and any(step.check for step in call.event.steps):
            return f"`{one_line(call.event.command)}`"
    if stop.commands:
        return f"`{one_line(stop.commands[0])}`"
    return "A subagent" if state.working.intersection(stop.tasks or ()) else ""


def uncommitted_files(state: Session) -> str:
    """Only the session's own: the user's work in progress is not for the agent to commit."""
    dirty = {path for tree in state.trees.values() for path in (*tree.staged, *tree.modified, *tree.untracked)}
    own = [change for change in state.edits.changes.values() if change.path in dirty and not change.undone]
    return f"The policy wants a clean work tree, and these are not committed: {files(state, own)}." if own else ""


def how_to_get_a_verdict(state: Session, event: CallEnded) -> Iterator[Notice]:
    for run in state.checks.unknown.values():
        if (
            run.event.call == event.call
            and run.event.verdict == "unknown"
            and not run.event.running
            and not run.baseline
        ):
            mend = "Run it with no pipe, or keep its summary with `2>&1 | tail -20`."
            mend = (
                f"Read {state.short(run.event.output_file)}, or run it again unmasked."
                if run.event.output_file
                else mend
            )
            text = f"`{one_line(run.event.command)}` hid its exit status and showed no verdict, so it verifies nothing."
            yield Notice(text=f"{text} {mend}", cause=f"unknown: {run.event.command}", to="agent")


def needs(policy: Policy, state: Session, event: Stopping | CallEnded) -> Needs | None:
    if isinstance(event, CallEnded) or event.agent or not (state.edits.changes or state.calls.unscanned):
        return None
    trees = (state.context.project, *(change.tree for change in state.edits.changes.values()))
    return Needs(edits=True, trees=tuple(dict.fromkeys(trees)) if policy.gates.stop.require_clean else ())


GATE = Gate("verify-before-stop", "deny", "verification", (Stopping, CallEnded), judge, needs)
