"""What a run of `supervisor check` comes to: its commands' outcomes, held against what the changes still owe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from supervisor.checking.outcomes import Outcome
from supervisor.evidence.debt import owed
from supervisor.evidence.standing import Status, can_owe
from supervisor.state.edits import Change
from supervisor.state.session import Session

# `partial`: all that ran has passed, and some code is left for which nothing can be run. `unchecked`: nothing could.
Conclusion = Literal["pass", "partial", "nothing owed", "fail", "unknown", "unchecked"]

_STILL_OWED = (Status.DUE, Status.UNCLEAR)


@dataclass(frozen=True)
class Result:
    conclusion: Conclusion
    outcomes: Sequence[Outcome]  # Less those of missing programs for which another spelling has stood in.
    changes: Sequence[Change]  # Those that were asked about, and that checks are about.
    unverified: Mapping[Change, Status]
    unchecked_configuration: Sequence[Change]

    @property
    def is_verified(self) -> bool:
        return self.conclusion in ("pass", "nothing owed")


def result_of(state: Session, outcomes: Sequence[Outcome], concerned: Collection[str], *, wants_all: bool) -> Result:
    """`concerned` are the paths of the changes that were asked about. With `wants_all`, to run nothing will not do."""
    outcomes = [outcome for outcome in outcomes if not _was_replaced(outcome, outcomes)]
    changes = [change for change in state.edits.changes.values() if change.path in concerned and can_owe(state, change)]
    standings = owed(state).standings
    statuses = {change: standings[change].status for change in changes if change in standings}
    configuration = [change for change, status in statuses.items() if status is Status.CONFIG]
    unverified = {change: status for change, status in statuses.items() if status is not Status.CONFIG}
    verdicts = {outcome.verdict for outcome in outcomes}

    conclusion: Conclusion = "nothing owed"
    if "fail" in verdicts:
        conclusion = "fail"
    elif verdicts - {"pass"} or any(status in _STILL_OWED for status in unverified.values()):
        conclusion = "unknown"
    elif outcomes and unverified:
        conclusion = "partial"
    elif outcomes:
        conclusion = "pass"
    elif unverified or wants_all:
        conclusion = "unchecked"
    return Result(conclusion, outcomes, changes, unverified, configuration)


def _was_replaced(outcome: Outcome, outcomes: Sequence[Outcome]) -> bool:
    """As a missing `uv run pytest` is by `pytest`. No linter stands in for tests, and nothing for a declared check."""
    if outcome.verdict != "missing":
        return False
    lacking = [run.check for run in outcome.runs if run.missing]
    others = [run.check for other in outcomes if other.verdict != "missing" for run in other.runs]
    return all(
        not check.configured and any((other.kind, other.root) == (check.kind, check.root) for other in others)
        for check in lacking
    )
