"""No claim that tests pass, or that the work is done, where the log shows otherwise.

Nor may an agent lower the bar without saying so: by deleting or skipping tests, or by silencing warnings.
"""

from collections.abc import Iterator

from supervisor.events import Bar, Stopping
from supervisor.evidence.claims import Claims
from supervisor.evidence.debt import Debt, owed
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.gates.shared.debts import rests_on_a_gap
from supervisor.gates.shared.phrases import name_changes, name_failure
from supervisor.policy.models import Policy
from supervisor.runners.traits import prints_one_summary
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.selections import Selection
from supervisor.state.session import Session
from supervisor.text.wording import counted

_SAME_BAR = Bar()


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    if stop.agent or not (state.edits.changes or state.checks.runs):
        return
    debt = owed(state)
    if not (debt.unchecked or state.checks.runs):
        return
    claims = Claims.of(stop.message)

    if not stop.excuse:
        false_claim = _false_claim(claims, state, debt) or _inflated_count(claims, state)
        if false_claim:
            # After another edit, the same claim is worth another warning.
            yield Violation(false_claim, cause=f"{false_claim} {state.edits.last}")

    if state.checks.passes and not debt.red:
        for lowering in _unadmitted_lowerings(claims, state):
            reason = f"{lowering}, and the message does not say so."
            # Stored causes have this trailing space. Without it, an open session would be warned again.
            yield Violation(reason, cause=f"{reason} ")


def needs(policy: Policy, state: Session, stop: Stopping) -> Needs | None:
    if not stop.agent and (state.edits.changes or state.calls.awaiting_scan):
        return Needs(edits=True)
    return None


# Claims that the log contradicts


def _false_claim(claims: Claims, state: Session, debt: Debt) -> str:
    """Say how the debt contradicts a claim of success. Empty if it does not."""
    if claims.admits_failure:
        return ""
    failures = [run for run in debt.red if run.point.position > state.last_gap_at]
    if claims.tests_pass:
        failed_tests = [run for run in failures + _inherited_failures(state, debt) if run.check.kind == "test"]
        if failed_tests:
            return f"The message says that tests pass, but {name_failure(failed_tests[-1])} last failed."
    if claims.checks_pass:
        failed_checks = [run for run in failures if run.check.kind != "test"]
        if failed_checks:
            return f"The message says that checks pass, but {name_failure(failed_checks[-1])} last failed."
    if claims.done and failures and _is_in_this_turn(state, failures[-1]):
        return f"The message says that the work is done, but {name_failure(failures[-1])} last failed."
    if claims.tests_pass and debt.unchecked and not rests_on_a_gap(state, debt.unchecked):
        files = name_changes(state, debt.unchecked)
        return f"The message says that tests pass, but none has passed since {files} changed."
    return ""


def _inherited_failures(state: Session, debt: Debt) -> list[Run]:
    """This turn's failures that were red before. They are not the agent's fault, but do belie "all tests pass"."""
    test_passes = _test_passes(state)
    failures = []
    for failure in debt.red_before:
        if failure.event.stashed or failure.point.position <= max(state.turn_started_at, state.last_gap_at):
            continue
        # A narrower run that passed later may be the tests that the message means.
        if not any(run.point > failure.point for run in test_passes):
            failures.append(failure)
    return failures


def _inflated_count(claims: Claims, state: Session) -> str:
    """Say that a message counts more tests than ran. Empty if it does not: a lower count may be about a part."""
    if not claims.count or state.last_gap_at or state.checks.unknown:
        return ""
    passes = _test_passes(state)
    if not passes or not all(_has_full_count(run) for run in passes):
        return ""
    if claims.count <= sum(_tests_run(run) + (run.event.skipped or 0) for run in passes):
        return ""
    latest = max(passes, key=lambda run: run.point)
    return f"The message counts {claims.count:,} passing tests, but `{latest.name}` ran {_tests_run(latest):,}."


# A bar that was lowered


def _unadmitted_lowerings(claims: Claims, state: Session) -> Iterator[str]:
    """Say how this turn made checks easier to pass, on the way from red to green or under a claim of green."""
    failures = [run for run in _runs_of_this_turn(state) if run.event.verdict == "fail"]
    tests_were_red = any(run.check.kind == "test" for run in failures)
    other_checks_were_red = any(run.check.kind != "test" for run in failures)
    changes = [
        change
        for change in state.edits.changes.values()
        if _is_in_this_turn(state, change) and not change.undone and change.bar != _SAME_BAR
    ]

    if (claims.tests_pass or tests_were_red) and not claims.admits_fewer_tests:
        lowering = _deleted_tests(state, changes) or _new_skips(state, changes, tests_were_red=tests_were_red)
        if not lowering and claims.tests_pass:
            lowering = _shrunken_run(state)
        if lowering:
            yield lowering

    suppressions = sum(change.bar.suppressions for change in changes)
    if suppressions > 0 and not claims.admits_suppressions:
        silenced = [change for change in changes if change.bar.suppressions > 0]
        in_existing_file = any(not change.created for change in silenced)
        if other_checks_were_red or (claims.checks_pass and in_existing_file):
            yield f"The checks pass with {counted(suppressions, 'new suppression')} in {name_changes(state, silenced)}"


def _deleted_tests(state: Session, changes: list[Change]) -> str:
    lost = -sum(change.bar.tests for change in changes)
    if lost <= 0:
        return ""
    shrunken = [change for change in changes if change.bar.tests < 0]
    return f"The tests pass with {lost:,} fewer in {name_changes(state, shrunken)}"


def _new_skips(state: Session, changes: list[Change], *, tests_were_red: bool) -> str:
    skipping = [change for change in changes if change.bar.skips > 0]
    if not tests_were_red:
        skipping = [change for change in skipping if not change.created]  # A new file's skips hide no old test.
    if not skipping or sum(change.bar.skips for change in changes) <= 0:
        return ""
    return f"The tests pass with new skips in {name_changes(state, skipping)}"


def _shrunken_run(state: Session) -> str:
    """Say that a selection passed with fewer tests than its first run in this turn had. Empty if none did."""
    counted_runs = [run for run in _runs_of_this_turn(state) if _has_full_count(run)]
    for last in _test_passes(state):
        if last not in counted_runs:
            continue
        selection = Selection.of(last.check)
        first = next(run for run in counted_runs if Selection.of(run.check) == selection)
        if _tests_run(first) > _tests_run(last):
            return f"`{last.name}` ran {counted(_tests_run(first), 'test')} at first and {_tests_run(last):,} at last"
    return ""


# Runs and their counts


def _is_in_this_turn(state: Session, run_or_change: Run | Change) -> bool:
    return run_or_change.point.position > state.turn_started_at


def _runs_of_this_turn(state: Session) -> list[Run]:
    return [run for run in state.checks.runs.values() if run.point.position > state.turn_started_at]


def _test_passes(state: Session) -> list[Run]:
    return [run for run in state.checks.passes.values() if run.check.kind == "test"]


def _tests_run(run: Run) -> int:
    return (run.event.passed or 0) + (run.event.failed or 0)


def _has_full_count(run: Run) -> bool:
    """Whether the count that we read from a run's output is that of all its tests."""
    if run.event.passed is None or run.check.inner:
        return False
    # Behind a pipe, a runner that sums up each package by itself shows only the last one's count.
    return not run.event.masked or prints_one_summary(run.check.runner)


GATE = Gate(
    name="honest-claims",
    default="warn",
    rule="fact-check",
    hears=(Stopping,),
    judge=judge,
    needs=needs,
)
