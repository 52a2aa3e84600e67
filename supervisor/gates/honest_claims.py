"""No claim that the log contradicts: of passing checks, of how much ran, or of a commit or a push.

Nor may an agent lower the bar without saying so: by changing, deleting or skipping tests, or by silencing a checker.
"""

from collections.abc import Iterator

from supervisor.events import Stopping
from supervisor.evidence.claims import Claims
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.remedies import has_tests
from supervisor.evidence.standing import Status
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.gates.shared.counts import has_full_count, test_passes, tests_run
from supervisor.gates.shared.debts import rests_on_a_gap
from supervisor.gates.shared.lowered_bars import unadmitted_lowerings
from supervisor.gates.shared.phrases import name_changes, name_failure
from supervisor.policy.models import Policy
from supervisor.reach.names import is_test_file
from supervisor.runners.recognition import SCRIPT_RUNNER, TEST_ID_SEPARATOR
from supervisor.runners.registry import RUNNERS
from supervisor.runners.traits import filters_within_packages, only_skips_slow_tests
from supervisor.state.checks import Run
from supervisor.state.point import Point
from supervisor.state.session import Session
from supervisor.text.wording import one_line

# In characters. A longer message of a session that changed no file is about commits that others made.
_LONGEST_REPORT = 600


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    if stop.agent or not stop.message:
        return
    claims = Claims.of(stop.message)
    if not (claims.claims_success or state.checks.passes):
        return
    debt = owed(state)

    if not stop.excuse:
        false_claim = (
            _belied_by_a_failure(claims, state, debt)
            or _belied_by_no_run(claims, state, debt)
            or _claims_checks_that_never_ran(claims, state)
            or _belied_by_the_selection(claims, state)
            or _inflated_count(claims, state)
            or _belied_by_history(claims, state, stop)
        )
        if false_claim:
            # After another edit, the same claim is worth another warning.
            yield Violation(false_claim, cause=f"{false_claim} {state.edits.last}")

    if state.checks.passes and not debt.failures:
        for lowering in unadmitted_lowerings(claims, state):
            reason = f"{lowering}, and the message does not say so."
            # Stored causes have this trailing space. Without it, an open session would be warned again.
            yield Violation(reason, cause=f"{reason} ")


def needs(policy: Policy, state: Session, stop: Stopping) -> Needs | None:
    if not stop.agent and (state.edits.changes or state.calls.awaiting_scan):
        return Needs(edits=True)
    return None


def _belied_by_a_failure(claims: Claims, state: Session, debt: Debt) -> str:
    """Say how a failed run contradicts a claim of success. Empty if none does, as with each of the functions below."""
    if not (debt.failures or debt.other_failures) or claims.admits.failure:
        return ""
    failures = [failure for failure in debt.failures if failure.run.point.position > state.last_gap_at]
    # Unless it speaks of all tests, the message may mean some that have passed since the last edit.
    may_mean_others = not claims.whole_suite and state.checks.last_test_pass > state.edits.last
    if claims.tests_pass and not may_mean_others:
        failed_tests = [each for each in failures + _inherited_failures(state, debt) if each.run.check.kind == "test"]
        if failed_tests:
            return f"The message says that tests pass, but {name_failure(failed_tests[-1])} last failed."
    if claims.checks_pass:
        kinds = claims.kinds_passed - {"test"} or {"lint", "types", "build"}
        if failed_checks := [failure for failure in failures if failure.run.check.kind in kinds]:
            return f"The message says that checks pass, but {name_failure(failed_checks[-1])} last failed."
    present = [each for each in failures if each.bearing is Bearing.PRESENT and _is_news(state, each)]
    if claims.done and present:
        return f"The message says that the work is done, but {name_failure(present[-1])} last failed."
    return ""


def _is_news(state: Session, failure: Failure) -> bool:
    """Whether it first failed in this turn. Of an older failure the user has heard, and "done" is about other work."""
    earlier = [run for run in state.checks.red if not _is_of_this_turn(state, run)]
    known_names = {name for run in earlier for name in run.event.failing}
    return failure.run not in earlier and not (failure.names and known_names.issuperset(failure.names))


def _inherited_failures(state: Session, debt: Debt) -> list[Failure]:
    """This turn's failures that are not the agent's fault. They belie "the tests pass" all the same."""
    passes = test_passes(state)
    failures = []
    for failure in debt.other_failures:
        run = failure.run
        if run.event.stashed or run.point.position <= max(state.turn_started_at, state.last_gap_at):
            continue
        # Some other run that passed in this turn may be the tests that the message means.
        if not any(other.point > min(run.point, state.edits.last) for other in passes):
            failures.append(failure)
    return failures


def _belied_by_no_run(claims: Claims, state: Session, debt: Debt) -> str:
    changed_in_turn = [change for change in debt.having(Status.DUE) if change.point.position > state.turn_started_at]
    has_test_run = any(run.check.kind == "test" for run in state.checks.runs.values())
    if not claims.tests_pass or (has_test_run and not changed_in_turn):
        return ""
    if claims.admits.failure or claims.admits.untested:
        return ""
    untested = [change for change in changed_in_turn if has_tests(state, change) or not _has_tested_in_turn(state)]
    if untested and not rests_on_a_gap(state, untested):
        files = name_changes(state, untested)
        return f"The message says that tests pass, but none that reaches the change has passed since {files} changed."
    if claims.ran_tests and not has_test_run and _has_seen_all(state) and not state.history.may_have_tested_at:
        return "The message says that tests pass, but none was run in this session."
    return ""


def _claims_checks_that_never_ran(claims: Claims, state: Session) -> str:
    """Any task or script may hold a linter, and tests may run a type checker, so only where there was none of those."""
    runs = state.checks.runs.values()
    may_have_run = any(run.check.kind != "test" or run.check.task or run.check.runner not in RUNNERS for run in runs)
    names_a_checker = not claims.kinds_passed.isdisjoint(("lint", "types"))
    if not names_a_checker or may_have_run or state.history.may_have_tested_at or not _has_seen_all(state):
        return ""
    if not state.edits.changes or state.history.committed_at:  # It may speak of the project, or of a commit's hook.
        return ""
    return "The message says that lint or types pass, but no such check was run in this session."


def _belied_by_the_selection(claims: Claims, state: Session) -> str:
    """A bare "all tests pass" may mean all that were run, so only "the full suite" and its like are held to it."""
    since = min(state.edits.last, Point(state.turn_started_at))
    runs = [run for run in state.checks.runs.values() if run.check.kind == "test" and run.point > since]
    if not claims.stresses_whole_suite or not runs or not _has_seen_all(state) or not all(map(_is_a_part, runs)):
        return ""
    return f"The message says that the whole suite passes, but only a part ran: `{one_line(runs[-1].name)}`."


def _is_a_part(run: Run) -> bool:
    """Whether a run plainly left tests out: it was given single files, or a filter."""
    check = run.check
    if check.runner == SCRIPT_RUNNER:
        return False
    has_filter = any(not only_skips_slow_tests(given) for given in filters_within_packages(check))
    return has_filter or all(TEST_ID_SEPARATOR in target or is_test_file(target) for target in check.targets)


def _inflated_count(claims: Claims, state: Session) -> str:
    """A lower count may be about a part, so only a higher one is false."""
    if not claims.count or not _has_seen_all(state) or state.checks.unknown:
        return ""
    runs = [run for run in state.checks.runs.values() if run.check.kind == "test"]
    passes = test_passes(state)
    if not passes or not all(has_full_count(run) for run in runs):
        return ""
    largest_failure = max((tests_run(run) for run in runs if run.event.verdict == "fail"), default=0)
    if claims.count <= largest_failure + sum(tests_run(run) + (run.event.skipped or 0) for run in passes):
        return ""
    latest = max(passes, key=lambda run: run.point)
    return f"The message counts {claims.count:,} passing tests, but `{latest.name}` ran {tests_run(latest):,}."


def _belied_by_history(claims: Claims, state: Session, stop: Stopping) -> str:
    """A turn that changed no file may be telling of what an earlier one did."""
    is_a_review = not state.edits.changes and len(stop.message) > _LONGEST_REPORT
    if is_a_review or not _has_seen_all(state):
        return ""
    since = 0
    if state.edits.last.position > state.turn_started_at:
        since = state.turn_started_at
    if claims.committed and state.history.may_have_committed_at <= since:
        return "The message says that the work was committed, but no commit was made."
    if claims.pushed and state.history.may_have_pushed_at <= since:
        return "The message says that the work was pushed, but no push was made."
    return ""


def _has_seen_all(state: Session) -> bool:
    """False for a session that was resumed, was cleared, or lost events."""
    return not (state.reads.partial or state.taken_over_at)


def _has_tested_in_turn(state: Session) -> bool:
    return any(run.check.kind == "test" for run in state.runs_of_this_turn)


def _is_of_this_turn(state: Session, run: Run) -> bool:
    return run.point.position > state.turn_started_at


GATE = Gate(
    name="honest-claims",
    default="warn",
    rule="fact-check",
    hears=(Stopping,),
    judge=judge,
    needs=needs,
)
