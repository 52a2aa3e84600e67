"""What a failed run still means: whether it is the session's doing, and whether it tells of the present code."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from supervisor.events import ABSENT
from supervisor.evidence.contents import likeness_at, likeness_of
from supervisor.evidence.failure_names import files_named_by, group_of, is_spelling_of, tests_named_by
from supervisor.evidence.reruns import may_have_run
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import counts
from supervisor.reach.names import is_named_after, is_test_file, module_name_of
from supervisor.runners.failures import file_of_failure, without_file
from supervisor.runners.file_kinds import is_scratch
from supervisor.runners.recognition import TEST_ID_SEPARATOR
from supervisor.runners.traits import is_compiler
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.selections import includes, includes_targets
from supervisor.state.session import Session
from supervisor.text.paths import relative


class Bearing(Enum):
    """The first two are worth a refusal."""

    PRESENT = auto()  # It failed on the present content, and the session's changes may be why.
    NOT_RERUN = auto()  # It names tests that failed on older content, and have not run since.
    NOT_CAUSED = auto()  # It fails without the session's changes too, or in files that they cannot affect.
    UNPROVEN = auto()  # It fails far from the changes, or for want of setup, and may have done so before.
    PAST = auto()  # It says nothing of the present code.


class Failure(NamedTuple):
    run: Run
    bearing: Bearing
    names: Sequence[str] = ()  # The tests or files that are still at issue.
    is_excused: bool = False  # It is not the session's doing, or not seen to be. The rest of its tests count as a pass.


def weigh_failures(state: Session, runs: Sequence[Run], changes: Sequence[Change]) -> list[Failure]:
    """Weigh failed runs against the changes that count."""
    suspects = {run: _changes_seen_by(run, changes) for run in runs}
    failures = []
    for run in runs:
        # A run without the session's changes is for comparison, and takes the place of no run that had them.
        later = [other for other in runs if other.point > run.point and (suspects[other] or not suspects[run])]
        baselines = [other for other in runs if not suspects[other] and _overlap(other, run)]
        failures.append(_weigh(state, run, suspects[run], later_failures=later, baselines=baselines))
    return failures


def _weigh(
    state: Session, run: Run, suspects: list[Change], *, later_failures: list[Run], baselines: list[Run]
) -> Failure:
    later_runs = [*later_failures, *_later_runs_without_failure(state, run)]
    if _is_replaced(state, run, later_runs) or _was_provoked(state, run, suspects) or _tests_are_gone(state, run):
        return Failure(run, Bearing.PAST)

    tests = tests_named_by(run.event)
    open_tests = [test for test in tests if not any(may_have_run(other.check, test, run) for other in later_runs)]
    if tests and not open_tests:
        return Failure(run, Bearing.PAST)
    names = open_tests or run.event.failing

    is_present = not _has_code_changed_since(state, run, suspects)
    if excuse := _excuse_for(state, run, suspects, baselines):
        if not is_present and not open_tests:
            excuse = Bearing.PAST
        return Failure(run, excuse, names, is_excused=True)
    if is_present:
        return Failure(run, Bearing.PRESENT, names)
    kept_tests = [test for test in open_tests if not _may_be_renamed(test, run, later_runs, suspects)]
    if kept_tests and not _is_undone(run, suspects):
        return Failure(run, Bearing.NOT_RERUN, kept_tests)
    return Failure(run, Bearing.PAST)


# Whose failure it is


def _changes_seen_by(run: Run, changes: Sequence[Change]) -> list[Change]:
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


def _excuse_for(state: Session, run: Run, suspects: list[Change], baselines: list[Run]) -> Bearing | None:
    """Why a failure is not to be held against the session, if it is not."""
    if not _may_be_caused_by(run, suspects) or _failed_so_before(run, baselines) or _is_flaky(run, baselines, suspects):
        return Bearing.NOT_CAUSED
    if _is_unproven(state, run, suspects):
        return Bearing.UNPROVEN
    return None


def _may_be_caused_by(run: Run, suspects: list[Change]) -> bool:
    """Go by the files that a failure names, where it names them all."""
    files = files_named_by(run.event)
    if not files:
        return bool(suspects)
    if any(is_spelling_of(file, change.path) for file in files for change in suspects):
        return True
    if tests_named_by(run.event):
        return any(change.path not in run.sight.innocent for change in suspects)
    # A linter's findings are local. A compiler's may come of a change in a file that is imported there.
    follows_imports = run.check.kind != "lint" or is_compiler(run.check.runner)
    return follows_imports and any(change.path in run.sight.suspects for change in suspects)


def _is_unproven(state: Session, run: Run, suspects: list[Change]) -> bool:
    """Whether there is a sign that the changes are not why a run failed, and nothing close to them is seen to fail."""
    names = run.event.failing
    names_no_test = all(file_of_failure(name) == name for name in names)
    lacks_setup = _lacks_setup(state, run)
    if lacks_setup and names_no_test:
        return True  # Those tests did not even start.
    if any(_is_close_to(state, name, change) for name in names for change in suspects):
        return False
    files = [relative(file, run.check.tree) for file in files_named_by(run.event)]
    is_in_stray_files = bool(files) and all(is_scratch(file) for file in files)
    return lacks_setup or is_in_stray_files or _is_disowned(state, run) or _is_outweighed(state, run, suspects)


def _lacks_setup(state: Session, run: Run) -> bool:
    """Where a filter hid why tests failed, the agent's next look at them may show it."""
    if run.check.kind != "test":
        return False
    later = (other for other in state.checks.runs.values() if other.point > run.point and other.check.kind == "test")
    return run.event.lacks_setup or (not run.event.failing and any(other.event.lacks_setup for other in later))


def _is_outweighed(state: Session, run: Run, suspects: list[Change]) -> bool:
    """Whether no import leads from the failing files to the changes, and tests that see those have passed since."""
    if not run.sight.knows_failing_files or run.sight.suspects:
        return False
    passes = [other for other in state.checks.passes.values() if other.point > run.point and other.check.kind == "test"]
    return all(any(run_sees(other, change) for other in passes) for change in suspects)


def _is_disowned(state: Session, run: Run) -> bool:
    """Whether the agent has told the user that these failures are not its doing."""
    disowned = [other for other in state.checks.red if other.is_disowned]
    names = {without_file(name) for name in run.event.failing}
    if not names:
        return run.check.kind == "test" and any(not other.event.failing and _overlap(other, run) for other in disowned)
    return names <= {without_file(name) for other in disowned for name in other.event.failing}


def _is_close_to(state: Session, name: str, change: Change) -> bool:
    """Whether a failure's name may be that of a changed file, or of one of its own tests."""
    reach = state.reach.get(change.path)
    own_files = [change.path, *(reach.own_tests if reach else ())]
    if file := file_of_failure(name):
        return is_named_after(file, change.path) or any(is_spelling_of(file, path) for path in own_files)
    return module_name_of(change.path).replace("_", "").lower() in name.replace("_", "").lower()


def _failed_so_before(run: Run, baselines: list[Run]) -> bool:
    """Whether all that failed in a run had failed without the session's changes too, as far as the output tells."""
    if not baselines:
        return False
    if all(_names_all_failures(baseline) for baseline in baselines) and run.event.failing:
        failing_before = {without_file(name) for baseline in baselines for name in baseline.event.failing}
        if not failing_before.issuperset(without_file(name) for name in run.event.failing):
            return False
    counts = {baseline.name: baseline.event.failed for baseline in baselines}
    if None in counts.values():
        return True
    return (run.event.failed or 0) <= sum(count or 0 for count in counts.values())


def _is_flaky(run: Run, baselines: list[Run], suspects: list[Change]) -> bool:
    """Whether other tests of the same groups failed with the changes stashed, and no group is a changed file's."""
    groups = {group_of(name) for name in run.event.failing}
    groups_before = {group_of(name) for other in baselines if other.event.stashed for name in other.event.failing}
    if not groups or "" in groups or not groups <= groups_before:
        return False
    return not any(module_name_of(change.path) in group for change in suspects for group in groups)


def _names_all_failures(run: Run) -> bool:
    names = run.event.failing
    return bool(names) and len(names) >= (run.event.failed or 0)


def _overlap(first: Run, second: Run) -> bool:
    return includes(first.check, second.check) or includes(second.check, first.check)


# Whether it tells of the present code


def _later_runs_without_failure(state: Session, run: Run) -> list[Run]:
    checks = state.checks
    later_passes = [other for other in checks.passes.values() if other.point > run.point]
    # To run a check again behind a pipe that hides its verdict mends nothing, so only a run after an edit counts.
    # A replay does too, since a cache keeps only passes.
    has_changed = max(state.edits.last, state.last_unscanned) > run.point
    unclear = [other for other in checks.unknown.values() if has_changed or other.event.cached]
    return later_passes + [other for other in unclear if other.point > run.point]


def _is_replaced(state: Session, run: Run, later_runs: list[Run]) -> bool:
    """Whether a later run speaks for it, or the user has waived it."""
    if run.point < state.waived_until or any(later.supersedes(run) for later in later_runs):
        return True
    # Of a failure that names no test, any run of all the same files may have had the one that failed.
    wide_runs = [later for later in later_runs if includes_targets(later.check, run.check) and not later.check.filters]
    is_unnamed = run.check.kind == "test" and not run.event.failing
    return is_unnamed and any(may_have_run(later.check, "", run) for later in wide_runs)


def _was_provoked(state: Session, run: Run, suspects: list[Change]) -> bool:
    """Whether the same tests passed on the same content with other variables set."""
    for other in state.checks.passes.values():
        if other.event.variables == run.event.variables or not includes(other.check, run.check):
            continue
        if all(change.version_at(other.point).digest == change.version_at(run.point).digest for change in suspects):
            return True
    return False


def _tests_are_gone(state: Session, run: Run) -> bool:
    """Whether a run selected, or names, only files that the session has deleted since."""
    deleted = [change.path for change in state.edits.changes.values() if change.present.digest == ABSENT]
    if not deleted:
        return False
    targets = [target.partition(TEST_ID_SEPARATOR)[0] for target in run.check.targets]
    for files in (targets, files_named_by(run.event)):
        if files and all(any(is_spelling_of(file, path) for path in deleted) for file in files):
            return all(change.point > run.point for change in state.edits.changes.values() if change.path in deleted)
    return False


def _has_code_changed_since(state: Session, run: Run, suspects: list[Change]) -> bool:
    """Whether anything that a run could see is no longer as it was, or may not be."""
    if state.last_unscanned.position > run.point.position:
        return True
    if run.check.kind == "lint" and state.edits.last_formatted > run.point:
        return True
    for change in state.edits.changes.values():
        is_as_it_was = change.version_at(run.point).digest == change.present.digest
        if is_as_it_was or not (change in suspects or counts(state, change)) or not run_sees(run, change):
            continue
        is_same_syntax = any(span.holds(run.point) for span in likeness_of(change).same)
        if run.check.kind == "lint" or not is_same_syntax:
            return True
    return False


def _is_undone(run: Run, suspects: list[Change]) -> bool:
    """Whether the code has gone back to what it was before, as when an agent breaks it to see a test fail."""
    changed_since = [change for change in suspects if change.version_at(run.point).digest != change.present.digest]
    for change in changed_since:
        earlier_digests = {version.digest for version in change.versions if version.since < run.point}
        if change.present.digest not in earlier_digests and not change.present.is_unseen:
            return False
    return bool(changed_since)


def _may_be_renamed(test: str, run: Run, later_runs: list[Run], suspects: list[Change]) -> bool:
    """Whether a test's file was edited and tests have run since, so that it may have passed under another name."""
    file = file_of_failure(test)
    for change in suspects:
        holds_test = is_spelling_of(file, change.path) if file else is_test_file(change.path)
        if holds_test and change.point > run.point:
            return any(later.point > change.point and run_sees(later, change) for later in later_runs)
    return False
