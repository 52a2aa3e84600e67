"""When a failure is too stale to block on: the code has changed, and a later run may have shown it mended.

A pass that is plainly narrower than the failed run casts no doubt.
"""

from weakref import WeakKeyDictionary

from supervisor.events import ABSENT, Check
from supervisor.runners.traits import is_compiler, names_only_unbuilt_packages, only_skips_slow_tests
from supervisor.state.checks import LaterRun, Run
from supervisor.state.selections import includes_targets, is_opaque
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative

# A cache: for each failure, the index of the first of the session's `later_runs` that may still cast doubt on it. So
# each pair is judged once, and a decision late in a long session costs no more than an early one.
_next_to_judge: WeakKeyDictionary[Run, int] = WeakKeyDictionary()


def is_moot(state: Session, failure: Run) -> bool:
    """Whether a failure says nothing about the present code, and so is no part of the debt."""
    return _tests_are_gone(state, failure) or is_in_doubt(state, failure) or _is_rerun_without_verdict(state, failure)


def is_in_doubt(state: Session, failure: Run) -> bool:
    """Whether a change of the code and a later run have left a failure in doubt."""
    later_runs = state.checks.later_runs
    did_not_compile = _did_not_compile(failure)
    index = _next_to_judge.get(failure, failure.first_later_run)
    while index < len(later_runs) and not _casts_doubt(later_runs[index], failure, did_not_compile=did_not_compile):
        index += 1
    _next_to_judge[failure] = index
    return index < len(later_runs)


def _tests_are_gone(state: Session, failure: Run) -> bool:
    """Whether a run selected only files that the session has created, and has deleted again."""
    for target in failure.check.targets:
        path = target.partition("/::")[0]  # One test is selected as `test_cart.py/::test_sum`.
        change = state.edits.changes.get(path)
        if change is None or not change.created or change.on_disk != ABSENT:
            return False
    return bool(failure.check.targets)


def _is_rerun_without_verdict(state: Session, failure: Run) -> bool:
    """Whether the check was started again after the last edit, and has given no verdict so far."""
    last_edit = state.edits.last
    if last_edit <= failure.point:
        return False
    return any(run.point > last_edit and run.supersedes(failure) for run in state.checks.unknown.values())


def _casts_doubt(later: LaterRun, failure: Run, *, did_not_compile: bool) -> bool:
    """Whether a later run saw other code than a failure did, and may have shown that failure mended."""
    if later.code_changed_at <= failure.point:
        return False
    event = later.run.event
    if event.verdict == "unknown":
        return later.run.supersedes(failure)
    new = event.check
    old = failure.event.check
    if new.tree != old.tree:
        return False
    if did_not_compile and (new.kind == "test" or is_compiler(new.runner)):
        # The pass had to compile what it selects.
        names = failure.event.failing
        return includes_targets(new, old) or (bool(names) and all(_selects(new, name) for name in names))
    if new.kind != old.kind:
        return False
    in_later_turn = failure.point.position < later.turn_started_at
    if in_later_turn or is_opaque(new) or is_opaque(old):
        return True
    if new.runner != old.runner or not includes_targets(new, old):
        return False
    return all(_is_looser(new_filter, old.filters) for new_filter in new.filters)


def _did_not_compile(failure: Run) -> bool:
    runner = failure.check.runner
    # Where Go's tests do not build, a package such as `example.com/shop/cart` is named in place of a test.
    return is_compiler(runner) or names_only_unbuilt_packages(runner, failure.event.failing)


def _selects(check: Check, file_or_package: str) -> bool:
    """Whether a check's targets hold a file or a Go package, given as a compiler's output names it."""
    for target in check.targets:
        place = relative(target.removesuffix("/."), check.root)
        if inside(file_or_package, place) or file_or_package.endswith(f"/{place}"):
            return True
    return False


def _is_looser(new_filter: str, old_filters: tuple[str, ...]) -> bool:
    """Whether a filter lets through all that the old ones did, as `-run TestCart` does for `-run TestCartSum`."""
    if only_skips_slow_tests(new_filter):
        return True
    option, _, pattern = new_filter.partition(" ")
    new_alternatives = [alternative for alternative in pattern.split("|") if alternative]
    old_alternatives = []
    for old_filter in old_filters:
        if old_filter.startswith(f"{option} "):
            old_alternatives += old_filter.split("|")
    for old in old_alternatives:
        if not any(new in old for new in new_alternatives):
            return False
    return bool(old_alternatives)
