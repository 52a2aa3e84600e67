"""What a run of `supervisor check` comes to: its commands' outcomes, held against what the changes still owe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from supervisor.checking.outcomes import Outcome
from supervisor.checking.policy_gaps import PolicyGaps
from supervisor.evidence.debt import owed
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.levels import Level, level_from
from supervisor.evidence.standing import Status, can_owe, standing_of
from supervisor.runners.file_kinds import kind_of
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
    untested: Sequence[Change]  # Code that is verified only by a build, a type checker or a linter.
    policy_gaps: PolicyGaps  # Those that keep the changes from being verified.

    @property
    def is_verified(self) -> bool:
        return self.conclusion in ("pass", "nothing owed")


def result_of(
    state: Session, outcomes: Sequence[Outcome], concerned: Collection[str], gaps: PolicyGaps, *, wants_all: bool
) -> Result:
    """`concerned` are the paths of the changes that were asked about. With `wants_all`, to run nothing will not do."""
    outcomes = [
        each for number, each in enumerate(outcomes) if not _was_replaced(each, outcomes, outcomes[number + 1 :])
    ]
    changes = [change for change in state.edits.changes.values() if change.path in concerned and can_owe(state, change)]
    standings = owed(state).standings
    statuses = {change: standings[change].status for change in changes if change in standings}
    configuration = [change for change, status in statuses.items() if status is Status.CONFIG]
    unverified = {change: status for change, status in statuses.items() if status is not Status.CONFIG}
    untested = [change for change in changes if change not in standings and _is_untested(state, change)]
    verdicts = {outcome.verdict for outcome in outcomes}
    if not wants_all:
        gaps = gaps.bearing_on(state, concerned, is_anything_owed=bool(outcomes or unverified))
    gaps = gaps.left_by(state, outcomes)

    conclusion: Conclusion = "nothing owed"
    if "fail" in verdicts:
        conclusion = "fail"
    elif verdicts - {"pass"} or not gaps.is_empty or any(status in _STILL_OWED for status in unverified.values()):
        conclusion = "unknown"
    elif outcomes and unverified:
        conclusion = "partial"
    elif outcomes:
        conclusion = "pass"
    elif unverified or wants_all:
        conclusion = "unchecked"
    return Result(conclusion, outcomes, changes, unverified, configuration, untested, gaps)


def _is_untested(state: Session, change: Change) -> bool:
    """Whether the run that settled a file's code did not execute it."""
    run = standing_of(state, change).run
    if run is None or kind_of(change.path) != "code":
        return False
    return level_from(state, run.check, change, commands_covering(state, change)) < Level.RAN


def _was_replaced(outcome: Outcome, outcomes: Sequence[Outcome], later: Sequence[Outcome]) -> bool:
    """As a missing `uv run pytest` is by `pytest`. No linter stands in for tests, and nothing for a declared check.

    Of two spellings that are both missing, only the later is worth telling of.
    """
    if outcome.verdict != "missing":
        return False
    lacking = [run.check for run in outcome.runs if run.missing]
    others = [run.check for other in outcomes if other.verdict != "missing" for run in other.runs]
    runners = {check.runner for check in lacking}
    others += [run.check for other in later for run in other.runs if run.check.runner in runners]
    return all(
        not check.configured and any((other.kind, other.root) == (check.kind, check.root) for other in others)
        for check in lacking
    )
