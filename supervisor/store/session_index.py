"""Following which sessions a log holds, and where each of them ends, at a cost that depends only on what is new."""

from typing import NamedTuple

from sqlalchemy import Text, bindparam, case, func, literal_column, select

from supervisor.store import schema
from supervisor.store.log import LogReader
from supervisor.store.queries import is_an_agents
from supervisor.store.rows import SessionEnd
from supervisor.store.schema import events, tombstones
from supervisor.store.usage import VERSION


class ListedSession(NamedTuple):
    """What is known of a session without reading its events."""

    id: str
    end: SessionEnd | None  # None if it is archived.
    first: float
    last: float
    has_hooks: bool  # Not all of its events came from a transcript.
    client: str = ""  # These two are empty until the summaries have counted it.
    project: str = ""


_summary = schema.sessions.c
_others = events.alias()
_last_position = select(func.max(_others.c.position)).where(_others.c.session == _summary.id).scalar_subquery()
_SUMMARIES = select(schema.sessions, events.c.position, events.c.time).outerjoin_from(
    schema.sessions, events, (events.c.position == _last_position) & (events.c.session == _summary.id)
)
_COUNTED_UP_TO = select(schema.summaries.c.position).where(schema.summaries.c.version == VERSION)
# As an expression, or SQLite would walk the whole index of sessions in order to group by them.
_session = (events.c.session + literal_column("''", Text)).label("session")
_new = (
    select(
        _session,
        func.max(events.c.position).label("position"),
        func.min(events.c.time).label("first"),
        func.max(events.c.time).label("last"),
        func.max(case((events.c.origin != "import", 1), else_=0)).label("has_hooks"),
    )
    .where(events.c.position > bindparam("after"), events.c.position <= bindparam("up_to"))
    .group_by(_session)
    .subquery()
)
_NEW_ROWS = select(_new, events.c.time).join_from(_new, events, events.c.position == _new.c.position)
# The tombstones' count and times change whenever a session leaves the log or comes back.
_EXTENT = select(
    select(func.max(events.c.position)).scalar_subquery(),
    select(func.count()).select_from(tombstones).scalar_subquery(),
    select(func.max(tombstones.c.time)).scalar_subquery(),
)


class SessionIndex:
    """The agents' sessions in a log. It starts from the summaries, and then reads the new rows, since those may lag."""

    def __init__(self, log: LogReader) -> None:
        self.sessions: dict[str, ListedSession] = {}
        self._connection = log.connection
        self._position = 0
        self._tombstones: tuple[int, float | None] | None = None
        self._lately_hooked: dict[str, None] = {}
        self._lately = 0.0  # Every session with hooks since this time is in `_lately_hooked`.

    def refresh(self) -> list[str]:
        """Catch up with the log. Return the sessions that have left it, or whose rows are no longer the same."""
        position, count, last_change = self._connection.execute(_EXTENT).one()
        position = position or 0
        if (count, last_change) == self._tombstones and position >= self._position:
            self._read_new_rows(position)
            return []

        before = self.sessions
        self._tombstones = (count, last_change)
        self._read_summaries(position)
        self._read_new_rows(position)
        return [id for id, listed in before.items() if id not in self.sessions or self.sessions[id].end != listed.end]

    def latest_first(self) -> list[ListedSession]:
        return sorted(self.sessions.values(), key=lambda listed: listed.last, reverse=True)

    def hooked_since(self, time: float) -> list[ListedSession]:
        """Those that may have had a hook since then. While `time` only grows, no old one is looked at twice."""
        candidates = self._lately_hooked if time >= self._lately else self.sessions
        listed = [self.sessions[id] for id in candidates]
        found = [each for each in listed if each.has_hooks and each.end and each.last >= time]
        self._lately_hooked = dict.fromkeys(each.id for each in found)
        self._lately = time
        return found

    def _read_summaries(self, last_position: int) -> None:
        # A team's store gets its summaries ready-made. Ours are read after their position, so that no row is missed.
        if self._connection.dialect.name == "sqlite":
            self._position = self._connection.scalar(_COUNTED_UP_TO) or 0
        else:
            self._position = last_position
        self.sessions = {}
        for id, client, project, count, imported, first, last, *end in self._connection.execute(_SUMMARIES).all():
            if is_an_agents(id):
                last_row = None if end[0] is None else SessionEnd(*end)
                self.sessions[id] = ListedSession(id, last_row, first, last, count > imported, client, project)
        self._lately_hooked = dict.fromkeys(self.sessions)

    def _read_new_rows(self, up_to: int) -> None:
        if up_to <= self._position:
            return
        rows = self._connection.execute(_NEW_ROWS, {"after": self._position, "up_to": up_to}).all()
        self._position = up_to
        for id, position, first, last, has_hooks, time in rows:
            if not is_an_agents(id):
                continue
            listed = self.sessions.get(id) or ListedSession(id, None, first, last, has_hooks=False)
            self.sessions[id] = listed._replace(
                end=SessionEnd(position, time),
                first=min(listed.first, first),
                last=max(listed.last, last),
                has_hooks=listed.has_hooks or bool(has_hooks),
            )
            self._lately_hooked[id] = None
