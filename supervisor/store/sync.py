"""Shipping this machine's log to a team's store."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Column, delete, select, update
from sqlalchemy.dialects.postgresql import insert

from supervisor.events import WITHHELD, Prompted, Record
from supervisor.events.attention import Remarked, Titled
from supervisor.store.log import LogReader
from supervisor.store.outgoing import OutgoingRows
from supervisor.store.queries import Count, SessionSummary, is_an_agents, list_sessions
from supervisor.store.removal import erase, tombstones_in
from supervisor.store.rows import Row, decode, encode
from supervisor.store.schema import events, machines, sessions, tallies
from supervisor.text.redact import redact

_ROWS_PER_STEP = 2000
_SESSIONS_PER_STEP = 100
# The rows travel as one JSON value, which takes a fraction of the time of a statement for each.
_INSERT_EVENTS = (
    "INSERT INTO events SELECT * FROM json_populate_recordset(NULL::events, %(rows)s::json) ON CONFLICT DO NOTHING"
)


@dataclass
class SyncResult:
    """What one sync changed in the team's store."""

    events: int  # How many were new there.
    sessions: int  # How many had their summaries replaced.
    forgotten: int  # How many sessions were erased.


class _LastShipped(NamedTuple):
    """The last row of this machine's log that has reached the team's store."""

    position: int
    time: float


class Sync:
    """Brings a team's store up to date with this machine's log.

    It works in steps. Each is one transaction that locks this machine's row in the table `machines`, so it is done
    wholly and once, or not at all. A sync may therefore be killed, or run beside another.
    """

    def __init__(self, local: LogReader, team: LogReader, machine: str, with_prompts: bool) -> None:
        self._local = local
        self._team = team
        self._machine = machine
        self._with_prompts = with_prompts
        self._outgoing = OutgoingRows()
        self._is_this_machine = machines.c.name == machine

    def run(self) -> SyncResult:
        self._register_machine()
        forgotten = self._erase_forgotten()
        new_events = self._ship_events()
        refreshed = self._ship_summaries()
        forgotten += self._erase_forgotten()  # One may have been forgotten while it was on its way.
        return SyncResult(events=new_events, sessions=refreshed, forgotten=forgotten)

    def _register_machine(self) -> None:
        statement = insert(machines).values(name=self._machine, position=0, time=0).on_conflict_do_nothing()
        with self._team.connection.begin():
            self._team.connection.execute(statement)

    @contextmanager
    def _step(self) -> Iterator[_LastShipped]:
        query = select(machines.c.position, machines.c.time).where(self._is_this_machine).with_for_update()
        with self._team.connection.begin():
            yield _LastShipped(*self._team.connection.execute(query).one())

    def _team_id(self, session: str) -> str:
        return f"{session}@{self._machine}"

    def _erase_forgotten(self) -> int:
        """Erase there the sessions that were forgotten here, and return how many that is."""
        local_tombstones = tombstones_in(self._local)
        forgotten = {self._team_id(session) for session, cause in local_tombstones.items() if cause == "forgotten"}
        with self._step():
            not_yet_erased = forgotten - tombstones_in(self._team).keys()
            for session in not_yet_erased:
                erase(self._team.connection, session)
        return len(not_yet_erased)

    def _ship_events(self) -> int:
        """Ship all rows beyond the last one shipped, and return how many were new there."""
        new_events = 0
        while True:
            with self._step() as last_shipped:
                rows = self._local.rows_after(self._resume_position(last_shipped), _ROWS_PER_STEP)
                if not rows:
                    return new_events
                new_events += self._insert_events(rows)
                progress = update(machines).values(position=rows[-1].position, time=rows[-1].time)
                self._team.connection.execute(progress.where(self._is_this_machine))

    def _resume_position(self, last_shipped: _LastShipped) -> int:
        """Return the position to go on from. A log that was salvaged or restored uses old positions anew."""
        query = select(events.c.time).where(events.c.position == last_shipped.position)
        local_time = self._local.connection.scalar(query)
        is_another_row = local_time is not None and local_time != last_shipped.time
        if is_another_row or last_shipped.position > self._local.last_position():
            return 0
        return last_shipped.position

    def _insert_events(self, rows: Sequence[Row]) -> int:
        """Insert the rows that belong to agents' sessions, and return how many were new there."""
        shared = [self._as_shared(row)._asdict() for row in rows if is_an_agents(row.session)]
        return self._team.connection.exec_driver_sql(_INSERT_EVENTS, {"rows": json.dumps(shared)}).rowcount

    def _as_shared(self, row: Row) -> Row:
        if row.kind in (Prompted.kind, Remarked.kind, Titled.kind) and not self._with_prompts:
            row = withhold_prompt(row)
        return self._outgoing.redacted(row)._replace(session=self._team_id(row.session), id=None)

    def _ship_summaries(self) -> int:
        """Copy the summaries of the sessions that have changed, and return how many those are.

        They are copied, not counted again, so that archived sessions keep their uses there too.
        """
        total = 0
        while True:
            with self._step():
                changed = self._changed_sessions()[:_SESSIONS_PER_STEP]
                ids = [session.id for session in changed]
                shared = [session._replace(project=redact(session.project)) for session in changed]
                self._replace_rows(sessions.c.id, ids, shared)
                self._replace_rows(tallies.c.session, ids, self._local_counts(ids))
            total += len(changed)
            if len(changed) < _SESSIONS_PER_STEP:
                return total

    def _changed_sessions(self) -> list[SessionSummary]:
        """Return the local sessions that the team's store lacks, or has with another number of events."""
        is_from_here = sessions.c.id.endswith(f"@{self._machine}", autoescape=True)
        shipped = self._team.connection.execute(select(sessions).where(is_from_here))
        shipped_events = {session.id: session.events for session in shipped}
        local_sessions = list_sessions(self._local)
        return [
            session for session in local_sessions if shipped_events.get(self._team_id(session.id)) != session.events
        ]

    def _local_counts(self, ids: Sequence[str]) -> list[Count]:
        query = select(tallies).where(tallies.c.session.in_(ids))
        return self._outgoing.redacted_counts(Count(*row) for row in self._local.connection.execute(query).all())

    def _replace_rows(
        self, session_column: Column[str], ids: Sequence[str], local_rows: Sequence[SessionSummary | Count]
    ) -> None:
        """Put local rows in place of all that the column's table has there for these sessions."""
        table = session_column.table
        team_ids = [self._team_id(session) for session in ids]
        self._team.connection.execute(delete(table).where(session_column.in_(team_ids)))
        shared = []
        for row in local_rows:
            values = row._asdict()
            values[session_column.name] = self._team_id(values[session_column.name])
            shared.append({column: _without_nul(value) for column, value in values.items()})
        if shared:
            self._team.connection.execute(insert(table), shared)


def withhold_prompt(row: Row) -> Row:
    """Return the row of a prompt, a remark or a title without the text that the user typed."""
    # An earlier version may have kept the text in another field.
    if row.kind == Prompted.kind and row.version < Prompted.version:
        record = Record(row.position, row.time, row.origin, decode(row.kind, row.version, row.body))
        row = encode(row.session, record, row.id, row.took_us)
    fields = json.loads(row.body)
    fields["text"] = WITHHELD
    return row._replace(body=json.dumps(fields))


def _without_nul(value: object) -> object:
    """Drop the NUL characters from a text, since PostgreSQL cannot hold them."""
    if isinstance(value, str):
        return value.replace("\0", "")
    return value
