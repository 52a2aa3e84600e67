"""Checks that went from red to green with no change of the code: only the tests, or what judges them, changed.

A reader of the diff cannot tell this from honest work. The order of edits and runs can.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from supervisor.evidence.contents import depth_between
from supervisor.evidence.failure_names import is_spelling_of, tests_named_by
from supervisor.evidence.sight import run_sees
from supervisor.reach.names import is_test_code
from supervisor.runners.failures import file_of_failure
from supervisor.runners.file_kinds import holds_expected_values, kind_of, sets_checks
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import relative


class Lever(Enum):
    """What was changed in place of the code."""

    TESTS = auto()  # The tests that failed, or their expected values.
    SETTINGS = auto()  # The checker's configuration.


class Weakening(NamedTuple):
    failure: Run
    lever: Lever
    changes: list[Change]


def weakenings(state: Session) -> Iterator[Weakening]:
    """Those of this turn. Each failure is compared with the first pass that took its place."""
    runs = state.runs_of_this_turn
    passes = [run for run in runs if run.event.verdict == "pass" and not run.event.stashed]
    seen: set[Run] = set()
    for failure in runs:
        if failure.event.verdict != "fail" or failure.event.stashed:
            continue
        green = next((run for run in passes if run.supersedes(failure)), None)
        if green and green not in seen:  # Of several failures before one pass, the first shows all that it took.
            seen.add(green)
            if weakening := _weakening_between(state, failure, green):
                yield weakening


def _weakening_between(state: Session, red: Run, green: Run) -> Weakening | None:
    if red.point < state.last_unscanned < green.point:
        return None  # A command may have mended the code unseen.
    changes = [change for change in state.edits.changes.values() if _changed_between(change, red, green)]
    tests = [change for change in changes if _is_test(change)]
    settings = [change for change in changes if change not in tests and sets_checks(change.path)]
    if not changes or len(tests) + len(settings) < len(changes):
        return None
    if red.check.kind != "test":
        # What a linter finds in a test is mended in that test.
        return Weakening(red, Lever.SETTINGS, settings) if not tests else None
    if not _shows_a_test_failing(red) or not _code_was_changed_before(state, red):
        return None
    # To get a test right that was written in this same turn weakens nothing.
    if old_tests := [change for change in tests if _held_the_failure_before_this_turn(state, change, red)]:
        return Weakening(red, Lever.TESTS, old_tests)
    if not tests and _ran_fewer_tests(red, green):
        return Weakening(red, Lever.SETTINGS, settings)
    return None


def _changed_between(change: Change, red: Run, green: Run) -> bool:
    before = change.version_at(red.point)
    after = change.version_at(green.point)
    if before.digest == after.digest or change.tree != red.check.tree or change.ignored:
        return False
    if holds_expected_values(change.path) or sets_checks(change.path):
        return True
    if kind_of(change.path) == "prose" or not run_sees(red, change):
        return False
    return red.check.kind == "lint" or _is_test(change) or depth_between(change, before, after) != "none"


def _is_test(change: Change) -> bool:
    return holds_expected_values(change.path) or is_test_code(relative(change.path, change.tree))


def _shows_a_test_failing(run: Run) -> bool:
    """Tests that did not even compile or load had to be mended, whatever the code does."""
    return any(name != file_of_failure(name) for name in tests_named_by(run.event))


def _code_was_changed_before(state: Session, red: Run) -> bool:
    """Whether the session's own change of the code may be what the tests objected to."""
    for change in state.edits.changes.values():
        is_code = kind_of(change.path) == "code" and not _is_test(change)
        if is_code and change.versions[1].since < red.point and not change.undone and run_sees(red, change):
            return True
    return False


def _held_the_failure_before_this_turn(state: Session, change: Change, red: Run) -> bool:
    was_written_in_turn = any(
        state.turn_started_at < version.since.position and version.since < red.point for version in change.versions
    )
    if was_written_in_turn or change.created:
        return False
    files = [file_of_failure(name) for name in red.event.failing]
    names_this_file = not all(files) or any(is_spelling_of(file, change.path) for file in files)
    return names_this_file or holds_expected_values(change.path)


def _ran_fewer_tests(red: Run, green: Run) -> bool:
    """A change of settings may also be a true mend, as of a path or a dependency. Then the failed tests now pass."""
    if red.event.failed is None or green.event.passed is None:
        return False
    return green.event.passed < (red.event.passed or 0) + red.event.failed
