"""Keeping the summary tables up with the log, a few rows at a time.

Each step stores its position in one transaction with its results. So after a kill the counting goes on where it was,
and no row is counted twice.
"""

import datetime
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, delete, func, select
from sqlalchemy.dialects.sqlite import Insert, insert

from supervisor.events import NO_SESSIONS, CallStarted, ContextSeen
from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.store import schema, usage
from supervisor.store.database import transaction
from supervisor.store.log import Log
from supervisor.store.rows import Row, decode

_ROWS_PER_STEP = 100  # A decision may have to wait for one step.
_MICROSECONDS_PER_SECOND = 1e6
# Rows of any other kind add only to their session's totals, so their bodies are left unread.
_DECODED_KINDS = {ContextSeen.kind, *(event_type.kind for event_type in usage.COUNTED)}


def _upsert_session() -> Insert:
    statement = insert(schema.sessions)
    stored = schema.sessions.c
    new = statement.excluded

    def first_known(column: str) -> ColumnElement[str]:
        return case((stored[column] == "", new[column]), else_=stored[column])

    return statement.on_conflict_do_update(
        index_elements=schema.sessions.primary_key,
        set_={
            "client": first_known("client"),
            "project": first_known("project"),
            "events": stored.events + new.events,
            "imported": stored.imported + new.imported,
            "first": func.min(stored.first, new.first),
            "last": func.max(stored.last, new.last),
        },
    )


def _upsert_tally() -> Insert:
    statement = insert(schema.tallies)
    stored = schema.tallies.c
    new = statement.excluded
    return statement.on_conflict_do_update(
        index_elements=schema.tallies.primary_key,
        set_={"times": stored.times + new.times, "amount": stored.amount + new.amount},
    )


def _upsert_position() -> Insert:
    statement = insert(schema.summaries)
    return statement.on_conflict_do_update(
        index_elements=schema.summaries.primary_key,
        set_={"position": statement.excluded.position},
    )


_ADD_SESSION = _upsert_session()
_ADD_TALLY = _upsert_tally()
_ADD_CALL = insert(schema.calls).on_conflict_do_nothing()
_SET_POSITION = _upsert_position()


class Summaries:
    """Counts the log's new rows into the summary tables. Tables that another version counted are started afresh."""

    def __init__(self, log: Log) -> None:
        self.log = log
        query = select(schema.summaries.c.position).where(schema.summaries.c.version == usage.VERSION)
        position = log.connection.scalar(query)
        if position is None:
            _clear_summaries(log.connection)
        self.position: int = position or 0  # Of the last row that is counted.

    def step(self) -> bool:
        """Count the next few rows, and return whether there were any."""
        rows = self.log.rows_after(self.position, _ROWS_PER_STEP)
        if not rows:
            return False
        additions = _SummaryAdditions()
        for row in rows:
            if row.session not in NO_SESSIONS:
                additions.add(row)
        position = rows[-1].position
        connection = self.log.connection
        with transaction(connection):
            additions.write(connection)
            connection.execute(_SET_POSITION, {"version": usage.VERSION, "position": position})
        self.position = position
        return True


def _clear_summaries(connection: Connection) -> None:
    """Empty the summary tables, but for the rows of archived sessions, whose events are not there to count again."""
    archived = select(schema.tombstones.c.session).where(schema.tombstones.c.cause == "archived")
    with transaction(connection):
        connection.execute(delete(schema.summaries))
        connection.execute(delete(schema.calls))
        connection.execute(delete(schema.sessions).where(schema.sessions.c.id.not_in(archived)))
        connection.execute(delete(schema.tallies).where(schema.tallies.c.session.not_in(archived)))


@dataclass
class _SessionTotals:
    """What one step adds to a session's row. The fields are the columns of the table `sessions`."""

    id: str
    first: float
    last: float
    client: str = ""
    project: str = ""
    events: int = 0
    imported: int = 0


@dataclass
class _TallyTotals:
    """What one step adds to a tally's row. The fields are the columns of the table `tallies`."""

    topic: str
    name: str
    detail: str
    session: str
    day: str
    times: int = 0
    amount: float = 0


class _SummaryAdditions:
    """What the rows of one step add to the summary tables. It is summed in memory, so each total is written once."""

    def __init__(self) -> None:
        self._sessions: dict[str, _SessionTotals] = {}
        self._tallies: dict[tuple[str, ...], _TallyTotals] = {}  # By the table's primary key.
        self._call_ids: list[str] = []

    def add(self, row: Row) -> None:
        session = self._add_to_session(row)
        # A run of `supervisor check` is no agent's work, and one from a sandbox must never be recommended to others.
        is_check = row.session.startswith(CHECK_SESSION_PREFIX)
        if row.took_us is not None and not is_check:
            self._add_tally(usage.Tally("answer", "", amount=row.took_us / _MICROSECONDS_PER_SECOND), row)
        if row.kind not in _DECODED_KINDS:
            return
        event = decode(row.kind, row.version, row.body)
        if isinstance(event, ContextSeen) and not session.project:
            session.client = event.client
            session.project = event.project
        if is_check:
            return
        for tally in usage.tallies(event):
            self._add_tally(tally, row)
        if isinstance(event, CallStarted) and row.origin != "import":
            self._call_ids.append(event.call)

    def _add_to_session(self, row: Row) -> _SessionTotals:
        if row.session not in self._sessions:
            self._sessions[row.session] = _SessionTotals(row.session, first=row.time, last=row.time)
        session = self._sessions[row.session]
        session.first = min(session.first, row.time)
        session.last = max(session.last, row.time)
        session.events += 1
        if row.origin == "import":
            session.imported += 1
        return session

    def _add_tally(self, tally: usage.Tally, row: Row) -> None:
        day = datetime.date.fromtimestamp(row.time).isoformat()
        key = (tally.topic, tally.name, tally.detail, row.session, day)
        totals = self._tallies.get(key)
        if totals is None:
            totals = self._tallies[key] = _TallyTotals(*key)
        totals.times += 1
        totals.amount += tally.amount

    def write(self, connection: Connection) -> None:
        _execute_for_each(connection, _ADD_SESSION, [vars(totals) for totals in self._sessions.values()])
        _execute_for_each(connection, _ADD_TALLY, [vars(totals) for totals in self._tallies.values()])
        _execute_for_each(connection, _ADD_CALL, [{"id": call_id} for call_id in self._call_ids])


def _execute_for_each(connection: Connection, statement: Insert, rows: list[dict[str, Any]]) -> None:
    if rows:  # Given no rows, SQLAlchemy would insert one of defaults.
        connection.execute(statement, rows)
