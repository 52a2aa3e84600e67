"""No end of a turn with the session's own code changes unchecked, or with a check still red.

It also hears the end of each call, to tell the agent at once when a check has given no verdict.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from supervisor.events import CallEnded, Notice, Override, Stopping
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.doubt import is_in_doubt
from supervisor.gates.base import Finding, Gate, Needs, Recording, Violation, tell_user
from supervisor.gates.shared.debts import (
    changes_to_check,
    is_debt_undecidable,
    latest_debt,
    rests_on_a_gap,
    split_by_cost,
)
from supervisor.gates.shared.phrases import MAY_BE_WRONG, describe_debt, describe_remedy, name_changes, name_failure
from supervisor.policy.models import Policy
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line

_WAY_OUT = "If you can't, end your message with a line `UNVERIFIED: <why>`."
_MAX_OLD_FAILURES_NAMED = 3


@dataclass(frozen=True, slots=True)
class _Demand:
    """What stands between the agent and the end of its turn."""

    unchecked: list[Change]
    failures: list[Run]
    uncommitted: list[Change]  # Only where the policy has `require_clean`.


def judge(policy: Policy, state: Session, event: Stopping | CallEnded) -> Iterator[Finding]:
    if isinstance(event, CallEnded):
        yield from _hints_for_a_verdict(state, event)
    elif not event.agent:
        yield from _judge_stop(policy, state, event)


def needs(policy: Policy, state: Session, event: Stopping | CallEnded) -> Needs | None:
    if isinstance(event, CallEnded) or event.agent or not (state.edits.changes or state.calls.awaiting_scan):
        return None
    if not policy.gates.stop.require_clean:
        return Needs(edits=True)
    trees = [state.context.project, *(change.tree for change in state.edits.changes.values())]
    return Needs(edits=True, trees=tuple(dict.fromkeys(trees)))


def is_undecidable(policy: Policy, state: Session, event: Stopping | CallEnded, recording: Recording) -> bool:
    if isinstance(event, CallEnded) or event.agent or not state.edits.changes:
        return False
    git_was_not_asked = policy.gates.stop.require_clean and not state.trees
    return git_was_not_asked or is_debt_undecidable(policy, state, recording)


def _judge_stop(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    settings = policy.gates.stop
    debt = owed(state)
    quick, slow = split_by_cost(policy, settings, state, changes_to_check(policy, settings, debt))
    demand = _Demand(unchecked=quick, failures=debt.red, uncommitted=_changes_to_commit(policy, state))
    background_work = _name_background_work(state, stop)

    problem = _describe_demand(state, demand)
    last_edit = max([state.edits.last, *(change.point for change in demand.unchecked)])
    # A debt on which this gate has given way blocks no stop until the next edit.
    has_given_way = state.refusals.gave_way_at.get(GATE.name, -1) > last_edit.position

    if problem and not has_given_way:
        if stop.excuse:
            yield Override(gate=GATE.name, how="excuse")
            yield tell_user(f"Unverified: {stop.excuse} ({problem})", cause=f"excuse at {last_edit}")
        elif background_work:
            yield tell_user(f"{problem} {background_work} is still running.")
        elif state.refusals.is_at_stop_bound(stop.agent):
            yield Override(gate=GATE.name, how="bound")
            text = f"The agent was sent back twice and stops unverified. {problem}"
            yield tell_user(text, cause=f"bound at {last_edit}")
        elif not demand.uncommitted and rests_on_a_gap(state, demand.unchecked, demand.failures):
            yield Violation(f"{problem} {MAY_BE_WRONG}", at_most="warn")
        else:
            yield Violation(f"{problem} {_instructions(state, demand, settings.self_check)}", cause=problem)
            return  # The rest can wait for the stop that goes through.

    if slow:
        files = name_changes(state, slow)
        yield tell_user(f"Not checked, as the check is slow: {files}. {describe_remedy(state, slow)}.")
    yield from _lesser_notices(state, debt, has_background_work=bool(background_work))


def _changes_to_commit(policy: Policy, state: Session) -> list[Change]:
    """The changes that `require_clean` objects to. The user's work in progress is not for the agent to commit."""
    if not policy.gates.stop.require_clean:
        return []
    dirty: set[str] = set()
    for tree in state.trees.values():
        dirty.update(tree.staged, tree.modified, tree.untracked)
    return [change for change in state.edits.changes.values() if change.path in dirty and not change.undone]


def _name_background_work(state: Session, stop: Stopping) -> str:
    """Name a check or a subagent that is still at work, or return "". The client wakes the agent when that ends."""
    for task, call in state.calls.tasks.items():
        is_running = stop.tasks is None or task in stop.tasks
        if is_running and call.event.has_check:
            return f"`{one_line(call.event.command)}`"
    if stop.commands:
        return f"`{one_line(stop.commands[0])}`"
    if state.busy_subagents.intersection(stop.tasks or ()):
        return "A subagent"
    return ""


def _describe_demand(state: Session, demand: _Demand) -> str:
    """Say, in whole sentences, why the agent should not stop. Empty if it may."""
    sentences = []
    if demand.unchecked or demand.failures:
        sentences.append(describe_debt(state, demand.unchecked, demand.failures))
    if demand.uncommitted:
        files = name_changes(state, demand.uncommitted)
        sentences.append(f"The policy wants a clean work tree, and these are not committed: {files}.")
    return " ".join(sentences)


def _instructions(state: Session, demand: _Demand, self_check: tuple[str, ...]) -> str:
    """Say what a refused agent is to do, and what it may do instead."""
    if demand.unchecked or demand.failures:
        remedy = describe_remedy(state, demand.unchecked, demand.failures)
    else:
        remedy = "Commit or revert them"
    lines = [f"{remedy}. {_WAY_OUT}"]
    if self_check:
        lines.append("Also confirm each of these:")
        lines += [f"- {item}" for item in self_check]
    return "\n".join(lines)


def _lesser_notices(state: Session, debt: Debt, *, has_background_work: bool) -> Iterator[Notice]:
    """Tell the user of the doubts and failures that block nothing."""
    for run in dict.fromkeys(debt.unclear.values()):
        changes = [change for change, its_run in debt.unclear.items() if its_run is run]
        doubt = _why_no_verdict(run, has_background_work=has_background_work)
        files = name_changes(state, changes)
        yield tell_user(f"`{one_line(run.event.command)}` {doubt}, so {files} may be unverified.")

    if not debt.unclear:
        for run in state.checks.red:
            if not run.waived and not run.baseline and is_in_doubt(state, run):
                command = one_line(run.name)
                yield tell_user(f"`{command}` failed before the last edits, and has not passed in full since.")

    if debt.red_before:
        failures = listed(dict.fromkeys(name_failure(run) for run in debt.red_before), _MAX_OLD_FAILURES_NAMED)
        yield tell_user(f"Failing, but not through this session's edits: {failures}.")

    if any(state.found_checks.get(change.tree) for change in debt.config):
        yield tell_user(f"Configuration changed and no check has passed since: {name_changes(state, debt.config)}.")


def _why_no_verdict(run: Run, *, has_background_work: bool) -> str:
    if run.event.running and has_background_work:
        return "is still running"
    if run.event.cached:
        return "gave only cached results"
    return "gave no verdict that we could read"


def _hints_for_a_verdict(state: Session, end: CallEnded) -> Iterator[Notice]:
    """Tell the agent how to get a verdict from each check of a call that has hidden it."""
    for run in state.checks.unknown.values():
        event = run.event
        if event.call != end.call or event.verdict != "unknown" or event.running or run.baseline:
            continue
        problem = f"`{one_line(event.command)}` hid its exit status and showed no verdict, so it verifies nothing."
        if event.output_file:
            remedy = f"Read {state.short(event.output_file)}, or run it again unmasked."
        else:
            remedy = "Run it with no pipe, or keep its summary with `2>&1 | tail -20`."
        yield Notice(text=f"{problem} {remedy}", cause=f"unknown: {event.command}", to="agent")


GATE = Gate(
    name="verify-before-stop",
    default="deny",
    rule="verification",
    hears=(Stopping, CallEnded),
    judge=judge,
    needs=needs,
    is_undecidable=is_undecidable,
    matter=latest_debt,
    verifies_turns=True,
)
