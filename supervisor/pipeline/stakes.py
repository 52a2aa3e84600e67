"""Finding out what a call puts at stake, for the guard that is about to judge it."""

from supervisor.events import Event
from supervisor.evidence.debt import owed
from supervisor.evidence.losses.hazard import Hazard
from supervisor.observe.obstacles import Obstructed, look_at
from supervisor.observe.unsaved import OthersEdit, find_unsaved
from supervisor.observe.worker import Worker
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.state.edits import Change
from supervisor.state.session import Session

MAX_HAZARDS = 40  # Of one call. The guard asks about any more.
ABANDONED_AFTER = 12 * 3600  # Seconds of silence. A client that is killed never says that its session has ended.


async def look_at_stakes(
    worker: Worker, sessions: LoggedSessions, state: Session, hazards: tuple[Hazard, ...], found: list[Event]
) -> None:
    """Add an event to `found` for each hazard, so that the caller keeps those that came in before its deadline."""
    own_paths = frozenset(state.edits.changes)
    for hazard in hazards[:MAX_HAZARDS]:
        others_edits = {}
        if hazard.harm == "stage":
            others_edits = await _unfinished_edits_of_others(sessions, state)
            if not others_edits and hazard.exposures == ("modified",):
                continue  # It stages no new file, and so no new secret.
        try:
            found.append(await look_at(worker, hazard.place, find_unsaved, hazard, others_edits, own_paths))
        except Obstructed as obstructed:
            found.append(obstructed.as_event("unsaved"))


async def _unfinished_edits_of_others(sessions: LoggedSessions, state: Session) -> dict[str, OthersEdit]:
    edits = {}
    for session, other in list(sessions.loaded.items()):
        is_gone = other.has_ended or other.last_origin == "import" or other.time < state.time - ABANDONED_AFTER
        if other is state or is_gone or other.context.project != state.context.project:
            continue
        for change in await sessions.consult(session, _unfinished_changes):
            if change.path not in state.edits.changes:
                edits[change.path] = OthersEdit(session, change.written)
    return edits


def _unfinished_changes(state: Session) -> list[Change]:
    """All those of a session that is in mid-turn, and the unverified ones of one that waits for its user."""
    if state.stopped_at > state.turn_started_at:
        return owed(state).unverified_changes
    return list(state.edits.changes.values())
