"""Finding in the log what went wrong with our own seeing and judging."""

from sqlalchemy import and_, or_, select

from supervisor.events import Decided, Event, Gap, LookFailed
from supervisor.store.log import LogReader
from supervisor.store.rows import decode
from supervisor.store.schema import events

_ROWS_SEARCHED = 200_000  # The latest ones. No index leads to a kind of event.


def recent_troubles(log: LogReader, *, since: float) -> list[Event]:
    """The failed looks, the gaps and the decisions in which a gate failed, in order."""
    is_trouble = or_(
        events.c.kind.in_([LookFailed.kind, Gap.kind]),
        and_(events.c.kind == Decided.kind, events.c.body.contains('"errors":')),
    )
    is_recent = and_(events.c.position > log.last_position() - _ROWS_SEARCHED, events.c.time >= since)
    query = select(events.c.kind, events.c.version, events.c.body).where(is_trouble, is_recent)
    return [decode(*row) for row in log.connection.execute(query.order_by(events.c.position))]
