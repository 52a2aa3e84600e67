"""When a failure is too stale to block on: the code has changed, and a later run may have shown it mended.

A pass that is plainly narrower than the failed run casts no doubt.
"""

from supervisor.events import Check
from supervisor.runners.hints import COMPILERS, SKIP_SLOW_TESTS
from supervisor.state.checks import Run, includes, is_transparent, supersedes
from supervisor.text.paths import inside, relative


def casts_doubt(later: Run, failed: Run, turn: int) -> bool:
    """`later` ran on other code than `failed` did. `turn` is the position of the user's last prompt."""
    new, old = later.check, failed.check
    if later.event.verdict != "pass":
        return later.event.verdict == "unknown" and supersedes(later, failed)
    if new.tree != old.tree:
        return False
    reaches = includes(new.model_copy(update={"runner": old.runner, "filters": ()}), old)
    if did_not_compile(failed) and (new.kind == "test" or new.runner in COMPILERS):
        return reaches or (bool(failed.event.failing) and all(holds(new, name) for name in failed.event.failing))
    if new.kind != old.kind:
        return False
    if failed.moment[0] < turn or not (is_transparent(new) and is_transparent(old)):
        return True
    return new.runner == old.runner and reaches and all(is_looser(each, old.filters) for each in new.filters)


def did_not_compile(failed: Run) -> bool:
    """Where Go's tests do not build, a package is named in place of a test."""
    names = failed.event.failing
    only_packages = failed.check.runner == "go" and all("." in name.partition("/")[0] for name in names)
    return failed.check.runner in COMPILERS or (bool(names) and only_packages)


def holds(check: Check, file_or_package: str) -> bool:
    places = (relative(target.removesuffix("/."), check.root) for target in check.targets)
    return any(inside(file_or_package, place) or file_or_package.endswith(f"/{place}") for place in places)


def is_looser(option: str, others: tuple[str, ...]) -> bool:
    """`-run TestCart` selects all that `-run TestCartSum` does."""
    name, _, pattern = option.partition(" ")
    narrower = [part for other in others if other.startswith(f"{name} ") for part in other.split("|")]
    covered = (any(part and part in each for part in pattern.split("|")) for each in narrower)
    return option == SKIP_SLOW_TESTS or (bool(narrower) and all(covered))
