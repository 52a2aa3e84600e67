"""When a failure is too stale to block on: the code has changed, and a later run may have shown it mended.

A pass that is plainly narrower than the failed run casts no doubt.
"""

from itertools import islice
from weakref import WeakKeyDictionary

from supervisor.events import ABSENT, Check
from supervisor.runners.hints import COMPILERS, SKIP_SLOW_TESTS
from supervisor.state.checks import LaterRun, Run
from supervisor.state.selections import includes, is_opaque
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative

# A cache: how many of a failure's first `later_runs` are known to cast no doubt. They only grow at the end, so each is
# judged once, and a decision late in a long session costs no more than an early one.
_harmless_later_runs: WeakKeyDictionary[Run, int] = WeakKeyDictionary()


def is_moot(state: Session, failure: Run) -> bool:
    """Whether a failure says nothing about the present code, and so is no part of the debt."""
    return _tests_are_gone(state, failure) or is_outdated(failure) or _is_rerun_without_verdict(state, failure)


def is_outdated(failure: Run) -> bool:
    """Whether a change of the code and a later run have left a failure in doubt."""
    harmless = _harmless_later_runs.get(failure, 0)
    for later in islice(failure.later_runs, harmless, None):
        if _casts_doubt(later, failure):
            break
        harmless += 1
    _harmless_later_runs[failure] = harmless
    return harmless < len(failure.later_runs)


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


def _casts_doubt(later: LaterRun, failure: Run) -> bool:
    new = later.check
    old = failure.check
    if not later.passed:
        return includes(new, old)
    if new.tree != old.tree:
        return False
    if (new.kind == "test" or new.runner in COMPILERS) and _did_not_compile(failure):
        # The pass had to compile what it selects.
        names = failure.event.failing
        return _reaches(new, old) or (bool(names) and all(_selects(new, name) for name in names))
    if new.kind != old.kind:
        return False
    if later.in_later_turn or is_opaque(new) or is_opaque(old):
        return True
    if new.runner != old.runner:
        return False
    return all(_is_looser(option, old.filters) for option in new.filters) and _reaches(new, old)


def _reaches(new: Check, old: Check) -> bool:
    """Whether one check selects all the files that another does, whatever its runner and its filters."""
    return includes(new.model_copy(update={"runner": old.runner, "filters": ()}), old)


def _did_not_compile(failure: Run) -> bool:
    if failure.check.runner in COMPILERS:
        return True
    # Where Go's tests do not build, a package such as `example.com/shop/cart` is named in place of a test.
    names = failure.event.failing
    return failure.check.runner == "go" and bool(names) and all("." in name.partition("/")[0] for name in names)


def _selects(check: Check, file_or_package: str) -> bool:
    """Whether a check's targets hold a file or a Go package, given as a compiler's output names it."""
    for target in check.targets:
        place = relative(target.removesuffix("/."), check.root)
        if inside(file_or_package, place) or file_or_package.endswith(f"/{place}"):
            return True
    return False


def _is_looser(new_filter: str, old_filters: tuple[str, ...]) -> bool:
    """Whether a filter lets through all that the old ones did, as `-run TestCart` does for `-run TestCartSum`."""
    if new_filter == SKIP_SLOW_TESTS:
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
