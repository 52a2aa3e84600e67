"""Whether a failure is the session's doing. One that is not is told to the user, and does not hold the agent."""

from supervisor.evidence.coverage import can_see
from supervisor.evidence.requirements import commands_covering
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.outputs import MAX_FAILING_NAMES
from supervisor.runners.traits import is_compiler
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.selections import includes
from supervisor.state.session import Session


def is_caused_by(state: Session, failure: Run, changes: list[Change]) -> bool:
    """Whether some of these changes may be why a run failed."""
    check = failure.check
    visible = (change for change in changes if can_see(check, change.path, change.tree))
    if failure.baseline:
        # A file that only `covers` brings in is no code, so the fold took its tree for unchanged.
        earlier = (change for change in visible if change.first_point < failure.point)
        return any(check.configured in commands_covering(state, change) for change in earlier)

    if blamed_files := _files_blamed_by_linter(failure):
        has_suspect = any(change.path.endswith(blamed_files) for change in visible)
    else:
        has_suspect = any(visible)
    return has_suspect and not _was_red_before(state, failure)


def _was_red_before(state: Session, failure: Run) -> bool:
    """Whether all that failed in a run had failed without the session's changes too, as far as the output tells."""
    baselines = [run for run in state.checks.red if run.baseline and _overlap(run, failure)]
    if not baselines:
        return False

    counts = [run.event.failed for run in baselines if run.event.failed is not None]
    all_counted = len(counts) == len(baselines)
    if all_counted and (failure.event.failed or 0) > sum(counts):
        return False

    if not all(_names_all_failures(run) for run in baselines):
        return True
    failing_before: set[str] = set()
    for run in baselines:
        failing_before.update(run.event.failing)
    return failing_before.issuperset(failure.event.failing)


def _overlap(first: Run, second: Run) -> bool:
    return includes(first.check, second.check) or includes(second.check, first.check)


def _names_all_failures(run: Run) -> bool:
    names = run.event.failing
    return bool(names) and len(names) >= (run.event.failed or 0)


def _files_blamed_by_linter(failure: Run) -> tuple[str, ...]:
    """All the files in which a linter found fault, if we know them. Unlike a test's, its findings are local."""
    if failure.check.kind != "lint" or is_compiler(failure.check.runner):
        return ()
    names = tuple(name.removeprefix("./") for name in failure.event.failing)
    may_be_cut = len(names) >= MAX_FAILING_NAMES
    if may_be_cut or any(kind_of(name) != "code" for name in names):
        return ()
    return names
