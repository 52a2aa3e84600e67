"""For the gates that ask for a check: how much of a debt they may demand, and what a backtest can tell of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from supervisor.evidence.contents import likeness_of
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.failures import Failure
from supervisor.evidence.questions import contents_to_parse
from supervisor.evidence.remedies import Remedy, quick_among
from supervisor.evidence.standing import Status
from supervisor.gates.base import Recording
from supervisor.policy.models import Policy, VerifySettings
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.session import Session


class Demand(NamedTuple):
    """What of a debt is worth a refusal, and what would be if its check were quicker."""

    unchecked: dict[Change, Remedy]
    failures: list[Failure]
    slow: dict[Change, Remedy]

    @property
    def is_due(self) -> bool:
        return bool(self.unchecked or self.failures)


def demand_of(policy: Policy, settings: VerifySettings, debt: Debt) -> Demand:
    """`on_unknown` says whether a run with no verdict lets a change off, and `max_check_seconds` what is too slow."""
    changes = debt.having(Status.DUE)
    if (settings.on_unknown or policy.on_unknown) == "deny":
        changes += debt.having(Status.UNCLEAR)
    demand = Demand(unchecked={}, failures=debt.failures, slow={})
    for change in changes:
        remedies = debt.standings[change].remedies
        if quick := quick_among(remedies, settings.max_check_seconds or policy.max_check_seconds):
            demand.unchecked[change] = quick
        elif remedies:
            demand.slow[change] = remedies[0]
    return demand


def rests_on_a_gap(state: Session, changes: Iterable[Change], failures: Sequence[Failure] = ()) -> bool:
    """Whether all of a debt may be our mistake: we missed the passing check, or an edit never happened or was idle."""
    gap = Point(max(state.last_gap_at, state.unseen_subagent_at))
    changes_in_doubt = all(change.point < gap or change.is_unsure or _is_unread(state, change) for change in changes)
    return changes_in_doubt and all(failure.run.point < gap for failure in failures)


def _is_unread(state: Session, change: Change) -> bool:
    """Whether we failed to find out how deep a change went, so that it may be one of a comment."""
    if (change.path, "denied") in state.looks.blind_spots:
        return True
    return "answers" in state.looks.present.failures and bool(contents_to_parse(state, [change]))


def last_growth(state: Session, changes: Iterable[Change], failures: Sequence[Failure]) -> Point:
    """The last edit that added to a debt. One of a comment, of wording or of some other file adds nothing."""
    points = [max(likeness_of(change).since, change.versions[1].since) for change in changes]
    if failures or not points:
        points.append(state.edits.last)
    return max(points)


def latest_debt(state: Session) -> Point:
    """When the session's debt last grew. Until that moves, each objection is about the same debt."""
    debt = owed(state)
    return last_growth(state, debt.having(Status.DUE), debt.failures)


def is_debt_undecidable(policy: Policy, state: Session, recording: Recording) -> bool:
    """Whether the log tells too little to weigh a session's changes by a backtest's policy."""
    debt = owed(state)
    # A transcript does not tell which checks a project had.
    is_due = debt.failures or debt.having(Status.DUE)
    if state.last_origin == "import" and debt.having(Status.UNCHECKABLE) and not is_due:
        return True
    # A run of a command that no policy of the time declared may not have been logged as a check.
    has_new_check = any(all(check not in old.checks for old in recording.policies) for check in policy.checks)
    return has_new_check and bool(debt.unverified_changes)
