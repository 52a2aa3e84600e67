"""Whether a failure is the session's doing. `seen` are always the changes that were in place, and that the run saw."""

from collections.abc import Iterable

from supervisor.evidence.failure_names import files_named_by, group_of, is_same_test, is_spelling_of, tests_named_by
from supervisor.evidence.sight import run_sees
from supervisor.reach.names import is_named_after, module_name_of
from supervisor.runners.failures import file_of_failure
from supervisor.runners.file_kinds import is_scratch
from supervisor.runners.traits import is_compiler
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import relative

# What shows that it is not


def may_be_caused_by(run: Run, seen: list[Change]) -> bool:
    """False where a run saw no change, or names only files that no change can affect."""
    files = files_named_by(run.event)
    if not files:
        return bool(seen)
    if any(is_spelling_of(file, change.path) for file in files for change in seen):
        return True
    if tests_named_by(run.event):
        return any(change.path not in run.sight.not_imported_by_failing for change in seen)
    # A linter's findings are local. A compiler's may come of a change in a file that is imported there.
    follows_imports = run.check.kind != "lint" or is_compiler(run.check.runner)
    return follows_imports and any(change.path in run.sight.imported_by_failing for change in seen)


def failed_so_before(run: Run, baselines: list[Run]) -> bool:
    """Whether all that failed had failed in runs without the changes too, as far as their output tells."""
    overlapping = [baseline for baseline in baselines if _overlap(baseline, run)]
    if run.event.failing and _are_among(run.event.failing, overlapping):
        return _fails_no_more_than(run, overlapping)
    # One whose names were cut off speaks only for what it selected, and only by its count.
    wide = [baseline for baseline in overlapping if includes(baseline.check, run.check)]
    lacks_names = not run.event.failing or any(not _names_all_failures(baseline) for baseline in wide)
    return bool(wide) and lacks_names and _fails_no_more_than(run, wide)


def was_provoked(state: Session, run: Run, seen: list[Change]) -> bool:
    """Whether the same tests passed on the same content, without some variable that was set for this run."""
    for other in state.checks.passes.values():
        if set(run.event.variables) <= set(other.event.variables) or not includes(other.check, run.check):
            continue
        if all(change.version_at(other.point).digest == change.version_at(run.point).digest for change in seen):
            return True
    return False


# What only suggests it


def has_signs_of_innocence(state: Session, run: Run, seen: list[Change], baselines: list[Run]) -> bool:
    """Few signs count where what fails is a changed file, or one of its own tests."""
    names = run.event.failing
    lacks_setup = _lacks_setup(state, run)
    if lacks_setup and all(file_of_failure(name) == name for name in names):
        return True  # No test is named, so they did not even start.
    if any(is_close_to(state, name, change) for name in names for change in seen):
        # A linter's old finding may well stand in a file that the agent has edited.
        return run.check.kind == "lint" and _is_disowned(state, run)
    return (
        lacks_setup
        or _is_in_stray_files(run)
        or _is_disowned(state, run)
        or _same_groups_fail_when_stashed(run, baselines)
        or _is_outweighed(state, run, seen)
    )


def is_close_to(state: Session, name: str, change: Change) -> bool:
    """Whether a failure's name may be that of a changed file, or of one of its own tests."""
    reach = state.reach.get(change.path)
    own_files = [change.path, *(reach.own_tests if reach else ())]
    if file := file_of_failure(name):
        return is_named_after(file, change.path) or any(is_spelling_of(file, path) for path in own_files)
    return module_name_of(change.path).replace("_", "").lower() in name.replace("_", "").lower()


def _lacks_setup(state: Session, run: Run) -> bool:
    """Whether tests ask for a variable or a server. Where a filter hid why they failed, another run may show it."""
    if run.check.kind != "test":
        return False
    if run.event.lacks_setup or run.event.failing:
        return run.event.lacks_setup
    others = [other for other in state.checks.unknown.values() if other.point > run.point]
    if not run.event.failed:  # No test failed, so some did not start, as perhaps before.
        others += [other for other in state.checks.red if _overlap(other, run)]
    return any(other.event.lacks_setup for other in others)


def _is_in_stray_files(run: Run) -> bool:
    """Whether a runner has picked up tests that are not the project's, as in a clone under `tmp/`."""
    files = files_named_by(run.event)
    return bool(files) and all(is_scratch(relative(file, run.check.tree)) for file in files)


def _is_disowned(state: Session, run: Run) -> bool:
    """Whether the agent has told the user that these failures are not its doing."""
    disowned = [other for other in state.checks.red if other.is_disowned]
    if run.event.failing:
        return _are_among(run.event.failing, disowned)
    return any(not other.event.failing and _overlap(other, run) for other in disowned)


def _same_groups_fail_when_stashed(run: Run, baselines: list[Run]) -> bool:
    """Whether other tests of the same files or modules failed with the changes stashed, as flaky ones do."""
    groups = {group_of(name) for name in run.event.failing}
    groups_before = {group_of(name) for other in baselines if other.event.stashed for name in other.event.failing}
    return bool(groups) and "" not in groups and groups <= groups_before


def _is_outweighed(state: Session, run: Run, seen: list[Change]) -> bool:
    """Whether no import leads from the failing files to the changes, and tests that see those have passed since."""
    if not run.sight.knows_failing_files or run.sight.imported_by_failing:
        return False
    passes = [other for other in state.checks.passes.values() if other.point > run.point and other.check.kind == "test"]
    return all(any(run_sees(other, change) for other in passes) for change in seen)


# Comparing runs


def _overlap(first: Run, second: Run) -> bool:
    return includes(first.check, second.check) or includes(second.check, first.check)


def _are_among(names: Iterable[str], runs: list[Run]) -> bool:
    known = {name for run in runs for name in run.event.failing}
    return all(name in known or any(is_same_test(name, other) for other in known) for name in names)


def _names_all_failures(run: Run) -> bool:
    names = run.event.failing
    return bool(names) and len(names) >= (run.event.failed or 0)


def _fails_no_more_than(run: Run, baselines: list[Run]) -> bool:
    """True too where a count is missing."""
    count_by_command = {baseline.name: baseline.event.failed for baseline in baselines}
    if None in count_by_command.values():
        return True
    return (run.event.failed or 0) <= sum(count or 0 for count in count_by_command.values())
