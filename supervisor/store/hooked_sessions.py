"""Finding the sessions whose transcripts may tell more than the log has."""

from sqlalchemy import func, select

from supervisor.store.log import LogReader
from supervisor.store.queries import is_an_agents
from supervisor.store.schema import events, sessions, tombstones

_QUIET_SECONDS = 3600.0
_TRANSCRIPT_LIFE_SECONDS = 45 * 86400.0  # Somewhat more than clients keep them by default.


def sessions_last_heard_by_hook(log: LogReader, since: float, until: float) -> set[str]:
    """Return the sessions that were last active between two times, and whose last row came from no import.

    Those with a tombstone are left out, since the log takes nothing more of them.
    """
    rows = events.alias()
    last_position = select(func.max(rows.c.position)).where(rows.c.session == sessions.c.id).scalar_subquery()
    query = (
        select(sessions.c.id)
        .join_from(sessions, events, events.c.position == last_position)
        .where(sessions.c.last >= since, sessions.c.last < until, events.c.origin != "import")
        .where(sessions.c.id.not_in(select(tombstones.c.session)))
    )
    return set(filter(is_an_agents, log.connection.scalars(query)))


def quiet_period(now: float) -> tuple[float, float]:
    """Return the times between which a session that was last active is surely at rest, and still has its transcript."""
    return now - _TRANSCRIPT_LIFE_SECONDS, now - _QUIET_SECONDS
