"""For the gates that ask for a check: how much of a debt they may demand, and what a backtest can tell of it."""

from collections.abc import Sequence
from typing import NamedTuple

from supervisor.evidence.coverage import is_unsure
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.requirements import quickest_seconds
from supervisor.gates.base import Recording
from supervisor.policy.models import Policy, VerifySettings
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.session import Session


class ChangesByCost(NamedTuple):
    """Changes that lack a check, parted by whether that check is quick enough to demand."""

    quick: list[Change]
    slow: list[Change]


def changes_to_check(policy: Policy, settings: VerifySettings, debt: Debt) -> list[Change]:
    """The changes for which a gate wants a pass. `on_unknown` says whether a run with no verdict lets one off."""
    if (settings.on_unknown or policy.on_unknown) == "deny":
        return [*debt.unchecked, *debt.unclear]
    return debt.unchecked


def split_by_cost(policy: Policy, settings: VerifySettings, state: Session, changes: list[Change]) -> ChangesByCost:
    """Part changes at `max_check_seconds`. A check that was never timed counts as quick."""
    limit = settings.max_check_seconds or policy.max_check_seconds
    by_cost = ChangesByCost(quick=[], slow=[])
    for change in changes:
        seconds = quickest_seconds(state, change)
        if seconds is not None and seconds > limit:
            by_cost.slow.append(change)
        else:
            by_cost.quick.append(change)
    return by_cost


def rests_on_a_gap(state: Session, changes: Sequence[Change], failures: Sequence[Run] = ()) -> bool:
    """Whether all of a debt may be our mistake: we missed the passing check, or an edit never happened."""
    gap = Point(state.last_gap_at)
    changes_in_doubt = all(change.point < gap or is_unsure(change) for change in changes)
    return changes_in_doubt and all(run.point < gap for run in failures)


def latest_debt(state: Session) -> Point:
    """When the session's debt last grew. Until that moves, each objection is about the same debt."""
    debt = owed(state)
    points = [change.point for change in debt.unverified_changes] + [run.point for run in debt.red]
    return max(points, default=state.edits.last)


def is_debt_undecidable(policy: Policy, state: Session, recording: Recording) -> bool:
    """Whether the log tells too little to weigh a session's changes by a backtest's policy."""
    debt = owed(state)
    # A transcript does not tell which checks a project had.
    if state.last_origin == "import" and debt.uncheckable and not (debt.unchecked or debt.red):
        return True
    # A run of a command that no policy of the time declared may not have been logged as a check.
    has_new_check = any(all(check not in old.checks for old in recording.policies) for check in policy.checks)
    return has_new_check and bool(debt.unverified_changes)
