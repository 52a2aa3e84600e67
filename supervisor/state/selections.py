"""What a check selects, and whether one check selects all that another does."""

from typing import NamedTuple

from supervisor.events import Check
from supervisor.runners.recognition import UNKNOWN_STEP
from supervisor.text.paths import inside


class Selection(NamedTuple):
    """The tests that a check selects. Two runs with the same selection are runs of the same check."""

    runner: str
    root: str
    targets: tuple[str, ...]
    filters: tuple[str, ...]
    configured: str
    task: str  # Two tasks may give one runner different settings.
    tags: tuple[str, ...] | None

    @classmethod
    def of(cls, check: Check) -> "Selection":
        return cls(check.runner, check.root, check.targets, check.filters, check.configured, check.task, check.tags)


def is_opaque(check: Check) -> bool:
    """Whether a check is a task, such as `make test`, whose script we could not read in full."""
    return check.runner == check.task and (not check.inner or UNKNOWN_STEP in check.inner)


def includes(wide: Check, narrow: Check) -> bool:
    """Whether `narrow` is the same selection as `wide`, or a part of it."""
    if wide.tree != narrow.tree or not _has_runner_of(wide, narrow):
        return False
    return includes_tags(wide, narrow) and includes_targets(wide, narrow) and set(wide.filters) <= set(narrow.filters)


def includes_tags(wide: Check, narrow: Check) -> bool:
    """Whether `wide` may have been built with all the tags or features that `narrow` was."""
    return wide.tags is None or set(narrow.tags or ()) <= set(wide.tags)


def includes_targets(wide: Check, narrow: Check) -> bool:
    """Whether `wide` selects all the files that `narrow` does, whatever their runners and filters."""
    return all(any(inside(target, place) for place in wide.targets) for target in narrow.targets)


def _has_runner_of(wide: Check, narrow: Check) -> bool:
    if narrow.runner == wide.runner or narrow.runner in wide.inner:
        return True
    # `lint:fix` checks all that `lint` does.
    is_same_task = bool(wide.task) and narrow.task in (wide.task, wide.task.removesuffix(":fix"))
    if is_same_task and inside(narrow.root, wide.root):
        return True
    if wide.task and narrow.task:
        return False
    # A task whose script we could not read stands for whichever runner of its kind the package has.
    return wide.kind == narrow.kind and (is_opaque(wide) or is_opaque(narrow))
