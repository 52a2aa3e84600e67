"""What a failed run still means. `blame` says whether it is the session's doing, and `staleness` whether it is over."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from supervisor.evidence import blame, staleness
from supervisor.evidence.contents import likeness_at
from supervisor.evidence.failure_names import tests_named_by
from supervisor.evidence.reruns import may_have_run
from supervisor.evidence.sight import run_sees
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session


class Bearing(Enum):
    """The first two are worth a refusal."""

    PRESENT = auto()  # It failed on the present content, and the session's changes may be why.
    NOT_RERUN = auto()  # It names tests that failed on older content, and have not run since.
    WAIVED = auto()  # It would be one of those, but for `supervisor: skip`, a dismissal or an `[[allow]]`.
    NOT_CAUSED = auto()  # It fails without the session's changes too, or in files that they cannot affect.
    UNPROVEN = auto()  # There are signs that it is not the session's doing, but no run shows that.
    PAST = auto()  # It says nothing of the present code.


class Failure(NamedTuple):
    run: Run
    bearing: Bearing
    names: Sequence[str] = ()  # The tests or files that are still at issue.
    is_excused: bool = False  # It was not held against the session, so the rest of its tests may vouch for a change.


def weigh_failures(
    state: Session, runs: Sequence[Run], changes: Sequence[Change], *, all_changes: Sequence[Change]
) -> list[Failure]:
    """Weigh failed runs against some changes. Those that were undone belong among them, as a run may have seen them.

    A commit asks only about its own files, but an edit of any other may have overtaken a failure.
    """
    seen = {run: changes_seen_by(run, changes) for run in runs}
    baselines = [run for run in runs if not seen[run]]
    failures = []
    for run in runs:
        # A run without the session's changes is for comparison, and takes the place of no run that had them.
        later = [other for other in runs if other.point > run.point and (seen[other] or not seen[run])]
        later += staleness.later_runs_without_failure(state, run, seen[run])
        failure = _weigh(state, run, seen[run], all_changes, later_runs=later, baselines=baselines)
        if failure.bearing in (Bearing.PRESENT, Bearing.NOT_RERUN):
            if _is_allowed(state, failure):
                failure = failure._replace(bearing=Bearing.WAIVED, is_excused=True)
            elif run.point < state.waived_until or _is_dismissed(state, failure, seen[run]):
                failure = failure._replace(bearing=Bearing.WAIVED)
        failures.append(failure)
    return failures


def names_all_its_tests(run: Run) -> bool:
    """Whether a run failed in tests alone, and the log has the name of each."""
    tests = tests_named_by(run.event)
    return bool(tests) and len(tests) == len(run.event.failing) >= (run.event.failed or 0)


def _is_allowed(state: Session, failure: Failure) -> bool:
    """Whether the policy lets each of a run's failed tests fail, in the project where it ran."""
    if not state.policy.allow or not names_all_its_tests(failure.run):
        return False
    return state.policy.tests_that_may_fail(failure.run.check.tree, state.context.home).issuperset(failure.names)


def _is_dismissed(state: Session, failure: Failure, seen: list[Change]) -> bool:
    """Whether the user has dismissed this failure, or the same one of an earlier run on the same content."""
    run = failure.run
    for waived, point in state.dismissals.failures:
        is_the_same = set(failure.names).issubset(waived.names) if failure.names else run.name == waived.command
        if not is_the_same:
            continue
        has_same_content = all(each.version_at(run.point).digest == each.version_at(point).digest for each in seen)
        if run.point < point or has_same_content:
            return True
    return False


def changes_seen_by(run: Run, changes: Sequence[Change]) -> list[Change]:
    """The changes that were in place during a run, and on which its verdict may depend."""
    if run.event.stashed:
        return []
    seen = []
    for change in changes:
        if change.version_at(run.point).digest == change.original.digest or not run_sees(run, change):
            continue
        if run.check.kind == "lint" or likeness_at(change, run.point).depth != "none":  # A linter minds layout too.
            seen.append(change)
    return seen


def is_overtaken(run: Run, later_runs: list[Run]) -> bool:
    """Whether later runs speak for a failed one: for all that it selected, or for each test that it names."""
    if staleness.is_replaced(run, later_runs):
        return True
    return bool(tests_named_by(run.event)) and not _tests_not_rerun(run, later_runs)


def _tests_not_rerun(run: Run, later_runs: list[Run]) -> list[str]:
    tests = tests_named_by(run.event)
    return [test for test in tests if not any(may_have_run(other.check, test, run) for other in later_runs)]


def _weigh(
    state: Session,
    run: Run,
    seen: list[Change],
    changes: Sequence[Change],
    *,
    later_runs: list[Run],
    baselines: list[Run],
) -> Failure:
    if is_overtaken(run, later_runs) or staleness.is_in_deleted_files(state, run):
        return Failure(run, Bearing.PAST)
    if blame.was_provoked(state, run, seen):
        return Failure(run, Bearing.PAST)

    open_tests = _tests_not_rerun(run, later_runs)
    names = open_tests or run.event.failing
    is_present = not staleness.has_code_changed_since(state, run, changes)
    if excuse := _excuse_for(state, run, seen, baselines):
        if not is_present and not open_tests:
            excuse = Bearing.PAST
        return Failure(run, excuse, names, is_excused=True)
    if is_present:
        return Failure(run, Bearing.PRESENT, names)
    kept_tests = [test for test in open_tests if not staleness.may_be_renamed(test, run, later_runs, seen)]
    if kept_tests and not staleness.is_undone(run, seen):
        return Failure(run, Bearing.NOT_RERUN, kept_tests)
    return Failure(run, Bearing.PAST)


def _excuse_for(state: Session, run: Run, seen: list[Change], baselines: list[Run]) -> Bearing | None:
    """Why a failure is not to be held against the session, if it is not."""
    if not blame.may_be_caused_by(run, seen) or blame.failed_so_before(run, baselines):
        return Bearing.NOT_CAUSED
    if blame.has_signs_of_innocence(state, run, seen, baselines):
        return Bearing.UNPROVEN
    return None
