"""A team's store: the same tables in PostgreSQL, where each session is named `ID@MACHINE`."""

import json
import re
import secrets
import socket
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, Table, create_engine, delete, func, make_url, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import ArgumentError, DBAPIError

from supervisor.events import NO_SESSIONS, WITHHELD, Prompted
from supervisor.files.atomic import write_atomically
from supervisor.store.database import schema_of, upgrade
from supervisor.store.log import LogReader
from supervisor.store.removal import erase, tombstones_in
from supervisor.store.rows import Row
from supervisor.store.schema import events, machines, sessions, tallies
from supervisor.text.errors import UserError

BATCH = 2000
SESSIONS_AT_A_TIME = 100
MIGRATION_LOCK = 0x5355_5045


def machine_name(file: Path) -> str:
    """The random part tells apart machines of one name, as those of a CI are."""
    if not file.exists():
        host = re.sub(r"[^A-Za-z0-9-]", "", socket.gethostname().partition(".")[0])[:24]
        name = f"{host}-{secrets.token_hex(4)}"
        write_atomically(draft := file.with_name(f"machine-{name}"), f"{name}\n".encode())
        with suppress(FileExistsError):  # Of two first syncs at once, one names the machine.
            file.hardlink_to(draft)
        draft.unlink()
    return file.read_text().strip()


@contextmanager
def team_log(url: str, may_migrate: bool = False) -> Iterator[LogReader]:
    try:
        address = make_url(url)
        if address.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
    except (ArgumentError, ValueError):
        raise UserError("The store is no PostgreSQL URL. Write it as postgresql://USER@HOST/DATABASE.") from None
    shown = address.set(query={}).render_as_string(hide_password=True)
    options = {"connect_timeout": 10, "client_encoding": "utf8"}
    try:
        engine = create_engine(address.set(drivername="postgresql+psycopg"), poolclass=NullPool, connect_args=options)
    except ImportError:
        raise UserError("A team's store needs its driver. Run `scripts/install --team --apply`.") from None
    try:
        with engine.connect() as connection:
            prepare(connection, shown, may_migrate)
            yield LogReader(connection)
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise UserError(f"{shown}: {cause}. Nothing is lost. Run this again once that is mended.") from None


def prepare(connection: Connection, shown: str, may_migrate: bool) -> None:
    if not schema_of(connection, shown).is_current:
        if not may_migrate:
            raise UserError(f"{shown} holds no log of this version. Run `supervisor sync --store URL` first.")
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))  # Machines may come at once.
        upgrade(connection)
    connection.commit()


class Sync:
    """Each step is one transaction that holds the machine's row, so it is done wholly and once, or not at all."""

    def __init__(self, local: LogReader, team: LogReader, machine: str, with_prompts: bool) -> None:
        self.local, self.team, self.there = local, team, team.connection
        self.machine, self.with_prompts = machine, with_prompts
        self.own = machines.c.name == machine

    def run(self) -> Counter[str]:
        done = Counter[str]()
        with self.there.begin():
            self.there.execute(insert(machines).values(name=self.machine, position=0, time=0).on_conflict_do_nothing())
        done["forgotten"] = self.forget()
        while (shipped := self.ship_events()) is not None:
            done["events"] += shipped
        while refreshed := self.ship_summaries():
            done["sessions"] += refreshed
            if refreshed < SESSIONS_AT_A_TIME:
                break
        done["forgotten"] += self.forget()  # One may have been forgotten while it was on its way.
        return done

    def named(self, session: str) -> str:
        return f"{session}@{self.machine}"

    @contextmanager
    def step(self) -> Iterator[tuple[int, float]]:
        with self.there.begin():
            query = select(machines.c.position, machines.c.time).where(self.own).with_for_update()
            position, then = self.there.execute(query).one()
            yield position, then

    def forget(self) -> int:
        wanted = {self.named(session) for session, cause in tombstones_in(self.local).items() if cause == "forgotten"}
        with self.step():
            news = wanted - tombstones_in(self.team).keys()
            for session in news:
                erase(self.there, session)
        return len(news)

    def ship_events(self) -> int | None:
        """None when there are no more."""
        with self.step() as (position, then):
            local_time = self.local.connection.scalar(select(events.c.time).where(events.c.position == position))
            if local_time not in (None, then) or position > self.local.last_position():
                position = 0  # The log was salvaged or restored, and uses old positions anew.
            rows = self.local.rows_after(position, BATCH)
            if not rows:
                return None
            count = self.copy_events([self.shared(row) for row in rows if row.session not in NO_SESSIONS])
            self.there.execute(update(machines).where(self.own).values(position=rows[-1].position, time=rows[-1].time))
            return count

    def copy_events(self, rows: Sequence[Row]) -> int:
        """The rows travel as one JSON value, which takes a fraction of the time of a statement for each."""
        statement = (
            "INSERT INTO events SELECT * FROM json_populate_recordset(NULL::events, %(rows)s::json) "
            "ON CONFLICT DO NOTHING"
        )
        return self.there.exec_driver_sql(statement, {"rows": json.dumps([row._asdict() for row in rows])}).rowcount

    def shared(self, row: Row) -> Row:
        if row.kind == Prompted.kind and not self.with_prompts:
            row = row._replace(body=json.dumps(json.loads(row.body) | {"text": WITHHELD}))
        return row._replace(session=self.named(row.session), id=None)

    def ship_summaries(self) -> int:
        """Copied, not counted again, so that archived sessions keep their uses there too."""
        with self.step():
            ours = sessions.c.id.endswith(self.named(""), autoescape=True)
            known = {row.id: row.events for row in self.there.execute(select(sessions).where(ours))}
            listed = self.local.connection.execute(select(sessions)).all()
            changed = [row for row in listed if known.get(self.named(row.id)) != row.events][:SESSIONS_AT_A_TIME]
            ids = [row.id for row in changed]
            counts = self.local.connection.execute(select(tallies).where(tallies.c.session.in_(ids))).all()
            for table, key, rows in ((sessions, "id", changed), (tallies, "session", counts)):
                self.there.execute(delete(table).where(table.c[key].in_(map(self.named, ids))))
                self.add(table, [row._asdict() | {key: self.named(getattr(row, key))} for row in rows])
        return len(changed)

    def add(self, table: Table, rows: list[dict[str, Any]]) -> None:
        """PostgreSQL's text holds no NUL."""
        if rows:
            plain = [{k: v.replace("\0", "") if isinstance(v, str) else v for k, v in row.items()} for row in rows]
            self.there.execute(insert(table), plain)
