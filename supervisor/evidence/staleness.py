"""Whether a failure still tells of the present code, or later edits and runs have overtaken it."""

from collections.abc import Sequence

from supervisor.events import ABSENT
from supervisor.evidence.contents import likeness_of
from supervisor.evidence.failure_names import files_named_by, is_spelling_of
from supervisor.evidence.reruns import may_have_run
from supervisor.evidence.sight import run_sees
from supervisor.reach.names import is_test_file
from supervisor.runners.failures import file_of_failure
from supervisor.runners.recognition import place_of
from supervisor.runners.traits import is_compiler
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.selections import includes_tags, includes_targets
from supervisor.state.session import Session


def later_runs_without_failure(state: Session, run: Run, seen: list[Change]) -> list[Run]:
    """The later runs that may have shown a failure mended. `seen` are the changes that the failed run saw."""

    def follows_a_mend(later: Run) -> bool:
        if run.point < state.last_unscanned < later.point:
            return True
        changes = (change for change in state.edits.changes.values() if change in seen or change.point > run.point)
        return any(_differs_between(change, run, later) and run_sees(run, change) for change in changes)

    later_runs = []
    for later in state.checks.passes.values():
        # On the same code, a pass with fewer build tags or features has only left out what failed.
        if later.point > run.point and (includes_tags(later.check, run.check) or follows_a_mend(later)):
            later_runs.append(later)
    for later in state.checks.unknown.values():
        # To hide the verdict of the same code mends nothing. A replay shows a pass, since a cache keeps only those.
        if later.point > run.point and (later.event.cached or follows_a_mend(later)):
            later_runs.append(later)
    return later_runs


def is_replaced(run: Run, later_runs: list[Run]) -> bool:
    """Whether a later run speaks for all of a failed one."""
    if any(later.supersedes(run) for later in later_runs):
        return True
    wide_runs = [later for later in later_runs if includes_targets(later.check, run.check) and not later.check.filters]
    wide_tests = [later for later in wide_runs if may_have_run(later.check, "", run)]
    if run.check.kind == "build" and is_compiler(run.check.runner):
        return any(later.event.verdict == "pass" for later in wide_tests)  # They had to compile the code.
    # Of a failure that names no test, any run of all the same files may have had the one that failed.
    return run.check.kind == "test" and not run.event.failing and bool(wide_tests)


def is_in_deleted_files(state: Session, run: Run) -> bool:
    """Whether a run selected, or names, only files that the session has deleted since."""
    changes = state.edits.changes.values()
    deleted = [change.path for change in changes if change.present.digest == ABSENT and change.point > run.point]
    targets = [place_of(target) for target in run.check.targets]
    for files in (targets, files_named_by(run.event)):
        if files and all(any(is_spelling_of(file, path) for path in deleted) for file in files):
            return True
    return False


def has_code_changed_since(state: Session, run: Run, changes: Sequence[Change]) -> bool:
    """Whether any of these files that a run could see is no longer as it was, or may not be."""
    if state.last_unscanned.position > run.point.position:
        return True
    if run.check.kind == "lint" and state.edits.last_formatted > run.point:
        return True
    for change in changes:
        if change.may_have_differed_at(run.point) and run_sees(run, change):
            return True
        if change.version_at(run.point).digest == change.present.digest or not run_sees(run, change):
            continue
        is_same_syntax = any(span.holds(run.point) for span in likeness_of(change).same)
        if run.check.kind == "lint" or not is_same_syntax:
            return True
    return False


def is_undone(run: Run, seen: list[Change]) -> bool:
    """Whether the code has gone back to what it was before, as when an agent breaks it to see a test fail."""
    changed_since = [change for change in seen if change.version_at(run.point).digest != change.present.digest]
    for change in changed_since:
        earlier_digests = {version.digest for version in change.versions if version.since < run.point}
        if change.present.digest not in earlier_digests and not change.present.is_unknown:
            return False
    return bool(changed_since)


def may_be_renamed(test: str, run: Run, later_runs: list[Run], seen: list[Change]) -> bool:
    """Whether a test's file was edited and tests have run since, so that it may have passed under another name."""
    file = file_of_failure(test)
    for change in seen:
        holds_test = is_spelling_of(file, change.path) if file else is_test_file(change.path)
        if holds_test and change.point > run.point:
            return any(later.point > change.point and run_sees(later, change) for later in later_runs)
    return False


def _differs_between(change: Change, first: Run, second: Run) -> bool:
    if change.point < second.point and change.may_have_differed_at(first.point):
        return True
    return change.version_at(first.point).digest != change.version_at(second.point).digest
