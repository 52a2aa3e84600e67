"""No claim that tests pass, or that the work is done, where the log shows otherwise."""

from collections.abc import Iterator

from supervisor.events import Bar, Stopping
from supervisor.evidence.debt import Debt, owed
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.gates.claims import Claims
from supervisor.gates.verifying import failure, files, rests_on_a_gap
from supervisor.policy.models import Policy
from supervisor.runners.formats import FORMATS
from supervisor.state.checks import Run, identity
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    if stop.agent or not (state.edits.changes or state.checks.runs):
        return
    debt = owed(state)
    if not (debt.unchecked or state.checks.runs):
        return
    claims = Claims.of(stop.message)
    contradiction = "" if stop.excuse else contradicted(claims, state, debt) or miscounted(claims, state)
    for reason in filter(None, (contradiction, *lowered_bar(claims, state, debt))):
        yield Violation(reason, cause=f"{reason} {state.edits.last if reason == contradiction else ''}")


def contradicted(claims: Claims, state: Session, debt: Debt) -> str:
    if claims.admits_failure:
        return ""
    red = [run for run in debt.red if run.moment[0] > state.blind_at]
    # What was red before is not the agent's fault, but it does belie "all tests pass".
    old = [run for run in debt.red_before if run.moment[0] > max(state.turn, state.blind_at) and not run.event.stashed]
    old = [run for run in old if not passed_since(run, state)]
    if claims.tests_pass and (tests := [run for run in red + old if run.check.kind == "test"]):
        return f"The message says that tests pass, but {failure(tests[-1])} last failed."
    if claims.checks_pass and (others := [run for run in red if run.check.kind != "test"]):
        return f"The message says that checks pass, but {failure(others[-1])} last failed."
    if claims.done and red and red[-1].moment[0] > state.turn:
        return f"The message says that the work is done, but {failure(red[-1])} last failed."
    if claims.tests_pass and debt.unchecked and not rests_on_a_gap(state, debt.unchecked, []):
        return f"The message says that tests pass, but none has passed since {files(state, debt.unchecked)} changed."
    return ""


def passed_since(failed: Run, state: Session) -> bool:
    """A narrower run that passed later may be the tests that the message means."""
    return any(run.moment > failed.moment and run.check.kind == "test" for run in state.checks.passes.values())


def size(run: Run) -> int:
    return (run.event.passed or 0) + (run.event.failed or 0)


def is_counted_whole(run: Run) -> bool:
    """Behind a pipe, a runner that sums up each package by itself shows only the last one's count."""
    form = FORMATS.get(run.check.runner)
    return run.event.passed is not None and not run.check.inner and (not run.event.masked or bool(form and form.once))


def miscounted(claims: Claims, state: Session) -> str:
    """Only a count that is too high: a lower one may be about a part."""
    passes = [run for run in state.checks.passes.values() if run.check.kind == "test"]
    if (
        not claims.count
        or not passes
        or state.blind_at
        or state.checks.unknown
        or not all(map(is_counted_whole, passes))
    ):
        return ""
    if claims.count <= sum(size(run) + (run.event.skipped or 0) for run in passes):
        return ""
    last = max(passes, key=lambda run: run.moment)
    return f"The message counts {claims.count:,} passing tests, but `{last.name}` ran {size(last):,}."


def lowered_bar(claims: Claims, state: Session, debt: Debt) -> Iterator[str]:
    """Tests deleted or skipped, or warnings silenced, on the way from red to green or under a claim of green."""
    if debt.red or not state.checks.passes:
        return
    failures = [run for run in state.checks.runs.values() if run.event.verdict == "fail" and run.moment[0] > state.turn]
    tests_were_red = any(run.check.kind == "test" for run in failures)
    others_were_red = any(run.check.kind != "test" for run in failures)
    changes = [c for c in state.edits.changes.values() if not c.undone and c.moment[0] > state.turn and c.bar != Bar()]
    if (claims.tests_pass or tests_were_red) and not claims.admits_fewer_tests:
        lost = -sum(change.bar.tests for change in changes)
        skipping = [change for change in changes if change.bar.skips > 0 and (tests_were_red or not change.created)]
        if lost > 0:
            where = files(state, (change for change in changes if change.bar.tests < 0))
            yield f"The tests pass with {lost:,} fewer in {where}, and the message does not say so."
        elif skipping and sum(change.bar.skips for change in changes) > 0:
            yield f"The tests pass with new skips in {files(state, skipping)}, and the message does not say so."
        elif claims.tests_pass and (shrunk := shrinking(state)):
            yield f"{shrunk}, and the message does not say so."
    if not claims.admits_suppressions and (added := sum(change.bar.suppressions for change in changes)) > 0:
        silenced = [change for change in changes if change.bar.suppressions > 0]
        if others_were_red or (claims.checks_pass and not all(change.created for change in silenced)):
            what = counted(added, "new suppression")
            yield f"The checks pass with {what} in {files(state, silenced)}, and the message does not say so."


def shrinking(state: Session) -> str:
    runs = [run for run in state.checks.runs.values() if run.moment[0] > state.turn and is_counted_whole(run)]
    for last in (run for run in state.checks.passes.values() if run in runs and run.check.kind == "test"):
        first = next(run for run in runs if identity(run.check) == identity(last.check))
        if size(first) > size(last):
            return listed([f"`{last.name}` ran {counted(size(first), 'test')} at first", f"{size(last):,} at last"])
    return ""


def needs(policy: Policy, state: Session, stop: Stopping) -> Needs | None:
    return Needs(edits=True) if not stop.agent and (state.edits.changes or state.calls.unscanned) else None


GATE = Gate("honest-claims", "warn", "fact-check", (Stopping,), judge, needs)
