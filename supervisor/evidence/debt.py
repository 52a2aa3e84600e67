"""What a session still owes: its changes and its red runs, weighed by the policy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from supervisor.evidence.blame import is_caused_by
from supervisor.evidence.coverage import vouchers_of, would_cover
from supervisor.evidence.doubt import is_moot
from supervisor.evidence.requirements import Requirement, commands_covering, needs_evidence, requirement_of
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session


@dataclass(slots=True)
class Debt:
    """The changes that lack a voucher, each under the reason why, and the failures that still stand."""

    unchecked: list[Change] = field(default_factory=list)  # A check is known for them, and none has passed since.
    unclear: dict[Change, Run] = field(default_factory=dict)  # A check ran since, with no verdict.
    failing_as_before: list[Change] = field(default_factory=list)  # Checked by a run that was red before too.
    uncheckable: list[Change] = field(default_factory=list)  # No check is known for them.
    config: list[Change] = field(default_factory=list)  # Configuration, which earns only a warning.
    red: list[Run] = field(default_factory=list)  # The failures that the session may have caused,
    red_before: list[Run] = field(default_factory=list)  # and those that it did not.

    @property
    def unverified_changes(self) -> list[Change]:
        return [*self.unchecked, *self.unclear, *self.uncheckable]

    @property
    def unverified(self) -> list[str]:
        """The paths of the unverified changes, sorted."""
        return sorted(change.path for change in self.unverified_changes)


def owed(state: Session, concerns: Callable[[Change], bool] = lambda change: True, agent: str = "") -> Debt:
    """The debt as `agent` faces it, for the changes that `concerns` picks.

    The changes and runs of other subagents that are still at work are not yet its own.
    """
    others_at_work = state.busy_subagents - {agent}
    changes = []
    for change in state.edits.changes.values():
        if change.agent in others_at_work or not concerns(change) or change.undone:
            continue
        if needs_evidence(state, change):
            changes.append(change)

    debt = Debt()
    for run in state.checks.red:
        if run.waived or run.event.agent in others_at_work or is_moot(state, run):
            continue
        if is_caused_by(state, run, changes):
            debt.red.append(run)
        else:
            debt.red_before.append(run)

    for change in changes:
        # The usual case, kept quick: tests are always enough, unless the policy declares checks.
        if not state.policy.checks and "test" in vouchers_of(change):
            continue
        _add_if_owing(debt, state, change)
    return debt


def _add_if_owing(debt: Debt, state: Session, change: Change) -> None:
    """Put a change under the heading of the debt that fits it, unless it has a voucher that it accepts."""
    requirement = requirement_of(state, change)
    vouchers = vouchers_of(change)
    if vouchers & requirement.accepted:
        return
    if kind_of(change.path) == "config" and not commands_covering(state, change):
        if not vouchers:
            debt.config.append(change)
        return

    failed_as_before = (run for run in debt.red_before if not run.event.stashed)
    if _first_attempt(failed_as_before, change, requirement):
        debt.failing_as_before.append(change)
    elif run_without_verdict := _first_attempt(state.checks.unknown.values(), change, requirement):
        debt.unclear[change] = run_without_verdict
    elif requirement.candidates:
        debt.unchecked.append(change)
    else:
        debt.uncheckable.append(change)


def _first_attempt(runs: Iterable[Run], change: Change, requirement: Requirement) -> Run | None:
    """The first of some runs that followed a change, and would have covered it by passing."""
    for run in runs:
        if run.point > change.point and would_cover(run.check, change, requirement.accepted):
            return run
    return None
