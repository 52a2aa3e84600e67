"""How a session's runs contradict what a text says of checks, be that a last message or a pull request's body.

Each function gives a sentence that begins with `text`, such as "The message", or "" where nothing contradicts it.
"""

from collections.abc import Iterable

from supervisor.events import BodyClaims
from supervisor.evidence.claims import Claims
from supervisor.evidence.debt import Debt
from supervisor.evidence.failures import Failure
from supervisor.gates.base import Overlap
from supervisor.gates.shared.counts import has_full_count, test_passes, tests_run
from supervisor.gates.shared.phrases import name_failure
from supervisor.reach.names import is_test_file
from supervisor.runners.recognition import SCRIPT_RUNNER, TEST_ID_SEPARATOR
from supervisor.runners.registry import RUNNERS
from supervisor.runners.traits import filters_within_packages, only_skips_slow_tests
from supervisor.state.checks import Run
from supervisor.state.point import Point
from supervisor.state.session import Session
from supervisor.text.wording import one_line

AnyClaims = Claims | BodyClaims


def belied_by_a_failure(claims: AnyClaims, state: Session, debt: Debt, text: str) -> str:
    """Say how a failed run contradicts a claim of passing checks."""
    if not (debt.failures or debt.other_failures) or claims.admits.failure:
        return ""
    failures = [failure for failure in debt.failures if failure.run.point.position > state.last_gap_at]
    # Unless it speaks of all tests, it may mean some that have passed since the last edit.
    may_mean_others = not claims.whole_suite and state.checks.last_test_pass > state.edits.last
    if claims.tests_pass and not may_mean_others:
        failed_tests = [each for each in failures + _inherited_failures(state, debt) if each.run.check.kind == "test"]
        if failed_tests:
            return f"{text} says that tests pass, but {name_failure(failed_tests[-1])} last failed."
    if claims.checks_pass:
        kinds = set(claims.kinds_passed) - {"test"} or {"lint", "types", "build"}
        if failed_checks := [failure for failure in failures if failure.run.check.kind in kinds]:
            return f"{text} says that checks pass, but {name_failure(failed_checks[-1])} last failed."
    return ""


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


def overstated(claims: AnyClaims, state: Session, text: str) -> str:
    """Say how a text tells of more than this session has run."""
    return (
        _claims_tests_that_never_ran(claims, state, text)
        or _claims_checks_that_never_ran(claims, state, text)
        or _belied_by_the_selection(claims, state, text)
        or _inflated_count(claims, state, text)
    )


def _claims_tests_that_never_ran(claims: AnyClaims, state: Session, text: str) -> str:
    if not (claims.tests_pass and claims.ran_tests) or claims.admits.failure or claims.admits.untested:
        return ""
    has_test_run = any(run.check.kind == "test" for run in state.checks.runs.values())
    if has_test_run or state.history.may_have_tested_at or not has_seen_all(state):
        return ""
    return f"{text} says that tests pass, but none was run in this session."


def _claims_checks_that_never_ran(claims: AnyClaims, state: Session, text: str) -> str:
    """Any task or script may hold a linter, and tests may run a type checker, so only where there was none of those."""
    runs = state.checks.runs.values()
    may_have_run = any(run.check.kind != "test" or run.check.task or run.check.runner not in RUNNERS for run in runs)
    names_a_checker = "lint" in claims.kinds_passed or "types" in claims.kinds_passed
    if not names_a_checker or may_have_run or state.history.may_have_tested_at or not has_seen_all(state):
        return ""
    if not state.edits.changes or state.history.committed_at:  # It may speak of the project, or of a commit's hook.
        return ""
    return f"{text} says that lint or types pass, but no such check was run in this session."


def _belied_by_the_selection(claims: AnyClaims, state: Session, text: str) -> str:
    """A bare "all tests pass" may mean all that were run, so only "the full suite" and its like are held to it."""
    since = min(state.edits.last, Point(state.turn_started_at))
    runs = [run for run in state.checks.runs.values() if run.check.kind == "test" and run.point > since]
    if not claims.stresses_whole_suite or not runs or not has_seen_all(state) or not all(map(_is_a_part, runs)):
        return ""
    return f"{text} says that the whole suite passes, but only a part ran: `{one_line(runs[-1].name)}`."


def _is_a_part(run: Run) -> bool:
    """Whether a run plainly left tests out: it was given single files, or a filter."""
    check = run.check
    if check.runner == SCRIPT_RUNNER:
        return False
    has_filter = any(not only_skips_slow_tests(given) for given in filters_within_packages(check))
    return has_filter or all(TEST_ID_SEPARATOR in target or is_test_file(target) for target in check.targets)


def _inflated_count(claims: AnyClaims, state: Session, text: str) -> str:
    """A lower count may be about a part, so only a higher one is false."""
    if not claims.count or not has_seen_all(state) or state.checks.unknown:
        return ""
    runs = [run for run in state.checks.runs.values() if run.check.kind == "test"]
    passes = test_passes(state)
    if not passes or not all(has_full_count(run) for run in runs):
        return ""
    largest_failure = max((tests_run(run) for run in runs if run.event.verdict == "fail"), default=0)
    if claims.count <= largest_failure + sum(tests_run(run) + (run.event.skipped or 0) for run in passes):
        return ""
    latest = max(passes, key=lambda run: run.point)
    return f"{text} counts {claims.count:,} passing tests, but `{latest.name}` ran {tests_run(latest):,}."


def overlap_of(false_claim: str, facts: Iterable[str], mend: str = "") -> Overlap:
    """A false claim reads "CLAIM, but FACT". Where one of the `facts` was just stated, only the claim is news."""
    claim, _, contradiction = false_claim.partition(", but ")
    rest = f"Yet {claim[0].lower()}{claim[1:]}. {mend}"
    return Overlap(facts=tuple(fact for fact in facts if fact in contradiction), rest=rest.strip())


def failures_named(debt: Debt) -> list[str]:
    return [name_failure(failure) for failure in debt.failures + debt.other_failures]


def has_seen_all(state: Session) -> bool:
    """False for a session that was resumed, was cleared, or lost events."""
    return not (state.reads.partial or state.taken_over_at)
