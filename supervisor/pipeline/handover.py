"""Passing a debt on when the user clears a session, and the client goes on under a new id."""

from supervisor.events import UNKNOWN, DebtTakenOver, Event, FileEdited, LookFailed, Origin, SessionEnded
from supervisor.evidence.debt import owed
from supervisor.evidence.failures import Bearing
from supervisor.evidence.questions import MAX_FILES
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import Status, can_owe
from supervisor.gates.shared.blindness import is_told
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.surveys import has_open_questions
from supervisor.state.edits import Change, Version
from supervisor.state.session import Session

_MAX_SECONDS_BETWEEN = 30  # From the end of the one session to the start of the next. A client takes well under one.
_MAX_SECONDS_TO_PROMPT = 3600  # The same, where a client tells of the next session only at its first prompt.


async def mark_as_cleared(engine: Engine, session: str, project: str, now: float, origin: Origin) -> None:
    """Log that what looked like a session's exit was a `/clear`, as the start of the next has now shown."""
    state = await engine.sessions.state(session)
    if state.has_ended and state.context.project == project and now - state.time < _MAX_SECONDS_TO_PROMPT:
        engine.sessions.append(session, [SessionEnded(cleared=True)], now, origin)


def cleared_session_in(engine: Engine, project: str, now: float) -> str | None:
    """The session of this project that the user has just cleared. No client tells its id to the next."""
    cleared = {
        session: state.time
        for session, state in engine.sessions.loaded.items()
        if state.was_cleared and state.context.project == project and now - state.time < _MAX_SECONDS_BETWEEN
    }
    return max(cleared, key=cleared.__getitem__, default=None)


def handover_from(session: str, state: Session) -> list[Event]:
    """What the next session is to log: the cleared one's debt, and the failed looks that may hide more of it."""
    events: list[Event] = [*_looks_that_may_hide_edits(state)]
    if debt := _debt_to_take_over(session, state):
        events.append(debt)
    return events


def _looks_that_may_hide_edits(state: Session) -> list[LookFailed]:
    """A cleared session has no further stop, at which the user would hear of these."""
    omitted = (omission.event for omission in state.looks.omissions)
    failures = [event for event in omitted if isinstance(event, LookFailed) and not is_told(state, event)]
    if state.calls.awaiting_scan:  # What that scan finds will come too late to be passed on.
        failures.append(LookFailed(sought="edits", place=state.context.project, obstacle="slow"))
    return list(dict.fromkeys(failures))


def _debt_to_take_over(session: str, state: Session) -> DebtTakenOver | None:
    """What the gates could still refuse in a session, or None if there is nothing."""
    debt = owed(state)
    changes = debt.having(Status.DUE, Status.UNCLEAR)
    if has_open_questions(state):  # The project's checks may not be known yet. The next session's survey will tell.
        changes += debt.having(Status.UNCHECKABLE)
    failures = [failure.run for failure in debt.failures if failure.bearing is Bearing.PRESENT]
    for change in state.edits.changes.values():
        if change not in changes and can_owe(state, change) and any(run_sees(run, change) for run in failures):
            changes.append(change)  # Without these, the failures would be nobody's.
    if not changes:
        return None
    edits = tuple(_as_one_edit(change) for change in changes[-MAX_FILES:])
    return DebtTakenOver(session=session, edits=edits, failures=tuple(run.event for run in failures))


def _as_one_edit(change: Change) -> FileEdited:
    before = _digest_of(change.original)
    return FileEdited(path=change.path, tree=change.tree, before=before, after=_digest_of(change.present))


def _digest_of(version: Version) -> str:
    if version.is_unknown:
        return UNKNOWN
    return version.digest
