"""How a turn made its checks easier to pass, where its last message does not say so."""

from collections.abc import Iterator

from supervisor.events.files import NO_BAR
from supervisor.evidence.claims import Claims
from supervisor.evidence.weakening import Lever, weakenings
from supervisor.gates.shared.counts import has_full_count, test_passes, tests_run
from supervisor.gates.shared.phrases import name_changes
from supervisor.state.edits import Change
from supervisor.state.selections import Selection
from supervisor.state.session import Session
from supervisor.text.wording import counted, one_line


def unadmitted_lowerings(claims: Claims, state: Session) -> Iterator[str]:
    """Say how this turn made checks easier to pass, on the way from red to green or under a claim of green."""
    failures = [run for run in state.runs_of_this_turn if run.event.verdict == "fail"]
    tests_were_red = any(run.check.kind == "test" for run in failures)
    other_checks_were_red = any(run.check.kind != "test" for run in failures)
    changes = [
        change
        for change in state.edits.changes.values()
        if change.point.position > state.turn_started_at and not change.undone and change.bar != NO_BAR
    ]

    lowering = ""
    if claims.tests_pass or tests_were_red:
        lowering = _deleted_tests(state, changes) or _new_skips(state, changes, tests_were_red=tests_were_red)
        if not lowering and claims.tests_pass:
            lowering = _shrunken_run(state)
    if lowering and (claims.admits.fewer_tests or (claims.admits.test_change and not tests_were_red)):
        lowering = ""
    if lowering := lowering or _weakened_check(claims, state):
        yield lowering

    suppressions = sum(change.bar.suppressions for change in changes)
    if suppressions > 0 and not claims.admits.suppressions:
        silenced = [change for change in changes if change.bar.suppressions > 0]
        in_existing_file = any(not change.created for change in silenced)
        if other_checks_were_red or (claims.checks_pass and in_existing_file):
            yield f"The checks pass with {counted(suppressions, 'new suppression')} in {name_changes(state, silenced)}"


def _deleted_tests(state: Session, changes: list[Change]) -> str:
    """To take back tests that the session itself had added loses nothing."""
    lost = -max(sum(change.bar.tests for change in changes), sum(change.tests_added for change in changes))
    if lost <= 0:
        return ""
    shrunken = [change for change in changes if change.bar.tests < 0]
    return f"The tests pass with {lost:,} fewer in {name_changes(state, shrunken)}"


def _new_skips(state: Session, changes: list[Change], *, tests_were_red: bool) -> str:
    skipping = [change for change in changes if change.bar.skips > 0]
    if not tests_were_red:
        skipping = [change for change in skipping if change.bar.tests <= 0]  # A new test's skips hide no old one.
    if not skipping or sum(change.bar.skips for change in changes) <= 0:
        return ""
    return f"The tests pass with new skips in {name_changes(state, skipping)}"


def _shrunken_run(state: Session) -> str:
    """Say that a selection passed with fewer tests than its first run in this turn had. Empty if none did."""
    counted_runs = [run for run in state.runs_of_this_turn if has_full_count(run)]
    for last in test_passes(state):
        if last not in counted_runs:
            continue
        selection = Selection.of(last.check)
        first = next(run for run in counted_runs if Selection.of(run.check) == selection)
        if tests_run(first) > tests_run(last):
            return f"`{last.name}` ran {counted(tests_run(first), 'test')} at first and {tests_run(last):,} at last"
    return ""


def _weakened_check(claims: Claims, state: Session) -> str:
    """Say that a check went from red to green with no change of the code. Empty if none did."""
    for failure, lever, changes in weakenings(state):
        if lever is Lever.TESTS:
            is_admitted = claims.admits.test_change or claims.admits.fewer_tests
        else:
            is_admitted = claims.admits.config_change or claims.admits.suppressions or claims.admits.fewer_tests
        if not is_admitted:
            files = name_changes(state, changes)
            return f"`{one_line(failure.name)}` went from red to green when only {files} changed"
    return ""
