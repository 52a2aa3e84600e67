"""Each changed file with its evidence. What is unverified or waived is taken from the outcome that `verify` prints."""

from typing import NamedTuple

from supervisor.events import ABSENT
from supervisor.evidence.contents import likeness_of
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.failures import changes_seen_by
from supervisor.evidence.levels import Level, best_evidence
from supervisor.evidence.standing import Standing, Status, can_owe, standing_of
from supervisor.reports.replay import SessionOutcome
from supervisor.reports.timeline import Tone
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.wording import one_line

_WHY_UNVERIFIED = {
    Status.DUE: "It lacks the check that it needs.",
    Status.UNCLEAR: "A check that would do for it still runs, or gave no verdict.",
    Status.SURFACE: "Only wording, styles or the like changed, and nothing has checked them.",
    Status.MOVED: "It was moved, and other files still seem to import it here.",
    Status.LINT_FIX: "It was changed to satisfy a linter, and not tested again.",
    Status.IN_CI: "It was left to CI.",
    Status.UNREACHED: "No test is known to reach it.",
    Status.UNCHECKABLE: "No check is known for it.",
}


class FileEvidence(NamedTuple):
    """A changed file, and what is known of its present content."""

    path: str  # As seen from the project.
    change: str  # `edited`, `created`, `deleted` or `moved`.
    evidence: str  # A level such as `tested`, or `unverified`, `waived`, `unchecked` or `owes nothing`.
    tone: Tone
    reason: str
    failing: str = ""  # A failed check that counts against the session, and could see this change.


def changes_by_urgency(outcome: SessionOutcome) -> list[Change]:
    """The changes that last: the unverified first, and among equals the latest."""
    unverified = set(outcome.debt.unverified_changes)
    lasting = [change for change in outcome.state.edits.changes.values() if not change.undone]
    lasting.sort(key=lambda each: (each in unverified, each in outcome.debt.standings, each.point), reverse=True)
    return lasting


def evidence_on(change: Change, outcome: SessionOutcome) -> FileEvidence:
    evidence, tone, reason = _weigh(change, outcome)
    failing = ""
    if can_owe(outcome.state, change):
        seeing = (failure.run for failure in reversed(outcome.failures) if changes_seen_by(failure.run, [change]))
        failing = next((one_line(run.name) for run in seeing), "")
    return FileEvidence(outcome.state.short(change.path), _verb(change), evidence, tone, reason, failing)


def _weigh(change: Change, outcome: SessionOutcome) -> tuple[str, Tone, str]:
    state = outcome.state
    standing = outcome.debt.standings.get(change)
    if standing is None:
        return _weigh_settled(change, outcome)
    if standing.status is Status.WAIVED:
        return "waived", "doubt", "You let it go without evidence."
    if standing.status is Status.CONFIG:
        return "unchecked", "quiet", "It is configuration, and nothing has checked it."
    reason = _WHY_UNVERIFIED[standing.status]
    if (level := _level_of(change, state)) > Level.UNCHECKED:
        reason = f"Only {level.name.lower()}. {reason}"
    return "unverified", "doubt", f"{reason} {_remedy(standing)}".strip()


def _weigh_settled(change: Change, outcome: SessionOutcome) -> tuple[str, Tone, str]:
    state = outcome.state
    if change.was_moved_away:
        return "owes nothing", "quiet", "It goes on under its new path."
    if not can_owe(state, change):
        return "owes nothing", "quiet", "It is prose, scratch, ignored or exempt."
    excused = [failure.run for failure in outcome.debt.other_failures if failure.is_excused]
    run = standing_of(state, change, excused=excused).run
    level = _level_of(change, state)
    if run and run.event.verdict == "fail":
        return "tested", "good", f"`{one_line(run.name)}` ran, and failed only for other reasons."
    if level is Level.RAN:
        return "ran", "good", "It was run itself, and ended well."
    if run and level > Level.UNCHECKED:
        return level.name.lower(), "good", f"`{one_line(run.name)}` passed."
    return "owes nothing", "quiet", "Nothing changed that a check could tell."


def _level_of(change: Change, state: Session) -> Level:
    return best_evidence(state, change, likeness_of(change).same, commands_covering(state, change)).level


def _remedy(standing: Standing) -> str:
    if standing.status is Status.DUE and standing.remedies:
        return f"Run `{standing.remedies[0].command}`."
    return ""


def _verb(change: Change) -> str:
    if change.moved_from or change.was_moved_away:
        return "moved"
    if change.present.digest == ABSENT:
        return "deleted"
    if change.created:
        return "created"
    return "edited"
