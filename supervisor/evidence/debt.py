"""What a session still owes: its changes and its failed runs, each weighed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from supervisor.evidence.failures import Bearing, Failure, weigh_failures
from supervisor.evidence.standing import PlannedCheck, Standing, Status, counts, standing_of
from supervisor.state.edits import Change
from supervisor.state.session import Session

_UNVERIFIED = tuple(status for status in Status if status not in (Status.SETTLED, Status.WAIVED, Status.CONFIG))


@dataclass(slots=True)
class Debt:
    standings: dict[Change, Standing]  # Of the changes that are not settled.
    failures: list[Failure]  # Those that are held against the session,
    old_failures: list[Failure]  # and those that are not its doing, as far as we can tell.

    def having(self, *statuses: Status) -> list[Change]:
        return [change for change, standing in self.standings.items() if standing.status in statuses]

    @property
    def unverified_changes(self) -> list[Change]:
        return self.having(*_UNVERIFIED)

    @property
    def unverified(self) -> list[str]:
        """The paths of the unverified changes, sorted."""
        return sorted(change.path for change in self.unverified_changes)


def owed(
    state: Session,
    concerns: Callable[[Change], bool] = lambda change: True,
    agent: str = "",
    planned: Sequence[PlannedCheck] = (),
) -> Debt:
    """The debt as `agent` faces it, for the changes that `concerns` picks, if the `planned` checks pass.

    The changes and runs of other subagents that are still at work are not yet its own.
    """
    others_at_work = state.busy_subagents - {agent}
    changes = [
        change
        for change in state.edits.changes.values()
        if change.agent not in others_at_work and counts(state, change) and concerns(change)
    ]
    failed_runs = [run for run in state.checks.red if run.event.agent not in others_at_work]

    debt = Debt(standings={}, failures=[], old_failures=[])
    failures = weigh_failures(state, failed_runs, changes)
    for failure in failures:
        if failure.bearing in (Bearing.NOT_CAUSED, Bearing.UNPROVEN):
            debt.old_failures.append(failure)
        elif failure.bearing is not Bearing.PAST:
            debt.failures.append(failure)

    old_failures = [failure.run for failure in failures if failure.is_excused]
    for change in changes:
        standing = standing_of(state, change, old_failures=old_failures, planned=planned)
        if standing.status is not Status.SETTLED:
            debt.standings[change] = standing
    return debt
