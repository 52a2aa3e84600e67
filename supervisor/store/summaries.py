"""Keeping the summary tables up with the log. Each step stores its position with its results."""

import datetime
from dataclasses import dataclass
from typing import Any

from sqlalchemy import case, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from supervisor.events import NO_SESSIONS, CallStarted, ContextSeen
from supervisor.store import usage
from supervisor.store.database import transaction
from supervisor.store.log import Log
from supervisor.store.rows import Row, decode
from supervisor.store.schema import calls, sessions, summaries, tallies, tombstones

STEP = 100  # Rows; a decision may have to wait for one step.
DECODED = {ContextSeen.kind, *(event_type.kind for event_type in usage.COUNTED)}

_session, _tally, _summary = insert(sessions), insert(tallies), insert(summaries)
ADD_SESSION = _session.on_conflict_do_update(
    set_={
        **{
            name: case((sessions.c[name] == "", _session.excluded[name]), else_=sessions.c[name])
            for name in ("client", "project")
        },
        **{name: sessions.c[name] + _session.excluded[name] for name in ("events", "imported")},
        "first": func.min(sessions.c.first, _session.excluded.first),
        "last": func.max(sessions.c.last, _session.excluded.last),
    },
    index_elements=sessions.primary_key,
)
ADD_TALLY = _tally.on_conflict_do_update(
    set_={name: tallies.c[name] + _tally.excluded[name] for name in ("times", "amount")},
    index_elements=tallies.primary_key,
)
ADD_CALL = insert(calls).on_conflict_do_nothing()
SET_POSITION = _summary.on_conflict_do_update(
    set_={"position": _summary.excluded.position}, index_elements=summaries.primary_key
)


@dataclass(slots=True)
class SessionRow:
    id: str
    first: float
    last: float
    client: str = ""
    project: str = ""
    events: int = 0
    imported: int = 0


class Summaries:
    def __init__(self, log: Log) -> None:
        self.log = log
        position = log.connection.scalar(select(summaries.c.position).where(summaries.c.version == usage.VERSION))
        self.position: int = position or 0
        if position is None:
            with transaction(log.connection):
                archived = select(tombstones.c.session).where(tombstones.c.cause == "archived")
                for table in (summaries, calls):
                    log.connection.execute(delete(table))
                for column in (sessions.c.id, tallies.c.session):
                    log.connection.execute(delete(column.table).where(column.not_in(archived)))

    def step(self) -> bool:
        """Take in the next few rows. False if there were none."""
        connection = self.log.connection
        rows = self.log.rows_after(self.position, STEP)
        if not rows:
            return False
        batch = Batch()
        for row in rows:
            if row.session not in NO_SESSIONS:
                batch.add(row)
        with transaction(connection):
            for statement, values in zip((ADD_SESSION, ADD_TALLY, ADD_CALL), batch.values(), strict=True):
                if values:
                    connection.execute(statement, values)
            connection.execute(SET_POSITION, {"version": usage.VERSION, "position": rows[-1].position})
        self.position = rows[-1].position
        return True


class Batch:
    def __init__(self) -> None:
        self.sessions: dict[str, SessionRow] = {}
        self.tallies: dict[tuple[str, ...], tuple[int, float]] = {}
        self.calls: list[str] = []

    def add(self, row: Row) -> None:
        session = self.sessions.get(row.session) or SessionRow(row.session, row.time, row.time)
        self.sessions[row.session] = session
        session.first, session.last = min(session.first, row.time), max(session.last, row.time)
        session.events += 1
        session.imported += row.origin == "import"
        counts = [] if row.took_us is None else [usage.Tally("answer", "", amount=row.took_us / 1e6)]
        if row.kind in DECODED:
            event = decode(row.kind, row.version, row.body)
            counts += usage.tallies(event)
            if isinstance(event, ContextSeen) and not session.project:
                session.client, session.project = event.client, event.project
            elif isinstance(event, CallStarted) and row.origin != "import":
                self.calls.append(event.call)
        for count in counts:
            key = (*count[:3], row.session, datetime.date.fromtimestamp(row.time).isoformat())
            times, amount = self.tallies.get(key, (0, 0))
            self.tallies[key] = (times + 1, amount + count.amount)

    def values(self) -> tuple[list[dict[str, Any]], ...]:
        return (
            [{name: getattr(row, name) for name in sessions.c.keys()} for row in self.sessions.values()],  # noqa: SIM118
            [dict(zip(tallies.c.keys(), (*key, *sums), strict=True)) for key, sums in self.tallies.items()],
            [{"id": call} for call in self.calls],
        )
