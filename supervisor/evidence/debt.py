"""What a session still owes: its changes and its failed runs, each weighed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from supervisor.evidence.failures import Bearing, Failure, weigh_failures
from supervisor.evidence.memo import until_next_event
from supervisor.evidence.standing import PlannedCheck, Standing, Status, can_owe, matters, standing_of
from supervisor.state.edits import Change
from supervisor.state.session import Session

_HELD = (Bearing.PRESENT, Bearing.NOT_RERUN)
_UNVERIFIED = tuple(status for status in Status if status not in (Status.SETTLED, Status.WAIVED, Status.CONFIG))


@dataclass(frozen=True, slots=True)
class Debt:
    standings: dict[Change, Standing]  # Of the changes that are not settled.
    failures: list[Failure]  # Those that are held against the session,
    other_failures: list[Failure]  # and those that still stand, but are waived or not its doing.

    def having(self, *statuses: Status) -> list[Change]:
        return [change for change, standing in self.standings.items() if standing.status in statuses]

    @property
    def unverified_changes(self) -> list[Change]:
        return self.having(*_UNVERIFIED)

    @property
    def unverified(self) -> list[str]:
        """The paths of the unverified changes, sorted."""
        return sorted(change.path for change in self.unverified_changes)


@until_next_event
def owed(state: Session, agent: str = "") -> Debt:
    """The whole debt, as `agent` faces it."""
    return owed_for(state, lambda change: True, agent, planned=())


def all_failures(state: Session) -> list[Failure]:
    """Each failed run that no pass supersedes, weighed against all the changes, whichever agent made them."""
    changes = [change for change in state.edits.changes.values() if can_owe(state, change)]
    changes += _undone_among(state, state.edits.changes.values())
    return weigh_failures(state, state.checks.red, changes, all_changes=changes)


def owed_for(state: Session, concerns: Callable[[Change], bool], agent: str, planned: Sequence[PlannedCheck]) -> Debt:
    """The debt for the changes that `concerns` picks, if the `planned` checks pass.

    The changes and runs of other subagents that are still at work are not yet that of `agent`.
    """
    others_at_work = state.busy_subagents - {agent}
    own_changes = [change for change in state.edits.changes.values() if change.agent not in others_at_work]
    owing = [change for change in own_changes if can_owe(state, change)]
    changes = list(filter(concerns, owing))

    failures: list[Failure] = []
    if failed_runs := [run for run in state.checks.red if run.event.agent not in others_at_work]:
        undone = _undone_among(state, own_changes)
        failures = weigh_failures(state, failed_runs, changes + undone, all_changes=owing + undone)

    excused = [failure.run for failure in failures if failure.is_excused]
    standings = {change: standing_of(state, change, excused=excused, planned=planned) for change in changes}
    return Debt(
        standings={change: standing for change, standing in standings.items() if standing.status is not Status.SETTLED},
        failures=[failure for failure in failures if failure.bearing in _HELD],
        other_failures=[failure for failure in failures if failure.bearing not in (*_HELD, Bearing.PAST)],
    )


def _undone_among(state: Session, changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.undone and matters(state, change)]
