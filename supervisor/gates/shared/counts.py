"""How many tests a session's runs had, as far as their output tells."""

from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.runners.traits import prints_one_summary
from supervisor.state.checks import Run
from supervisor.state.session import Session


def test_passes(state: Session) -> list[Run]:
    return [run for run in state.checks.passes.values() if run.check.kind == "test"]


def tests_run(run: Run) -> int:
    return (run.event.passed or 0) + (run.event.failed or 0)


def has_full_count(run: Run) -> bool:
    """Whether the count that we read from a run's output is that of all its tests."""
    check = run.check
    may_sum_up_several = check.inner or check.in_members or check.runner in (check.task, SCRIPT_RUNNER)
    if run.event.passed is None or may_sum_up_several:
        return False
    # Behind a pipe, a runner that sums up each package by itself shows only the last one's count.
    return not run.event.masked or prints_one_summary(check.runner)
