"""How a planned command ended."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from supervisor.checking.failure_messages import FailureMessage, failures_in
from supervisor.checking.plan import PlannedCommand
from supervisor.events import CheckRan

# Only the first two say anything of the code.
Verdict = Literal["pass", "fail", "unknown", "cached", "missing", "timed out", "cancelled", "void"]


class Outcome(NamedTuple):
    """How one command ended."""

    planned: PlannedCommand
    verdict: Verdict
    status: int
    seconds: float
    runs: Sequence[CheckRan]  # As they were logged. A line such as `ruff check && pytest` has several.
    output: str  # Its start and its end, not redacted.
    output_file: Path
    changed_meanwhile: Sequence[str] = ()  # The files that made it void.


def failures_of(outcome: Outcome) -> list[FailureMessage]:
    return failures_in(outcome.output, [name for run in outcome.runs for name in run.failing])


def counts_of(outcome: Outcome) -> dict[str, int]:
    """How many tests passed, failed and were skipped, as far as the output says."""
    counts: dict[str, int] = {}
    for run in outcome.runs:
        for name, count in (("passed", run.passed), ("failed", run.failed), ("skipped", run.skipped)):
            if count is not None:
                counts[name] = counts.get(name, 0) + count
    return counts
