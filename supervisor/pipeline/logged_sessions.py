"""The sessions of the log's one writer. Each state is a fold of its rows, so any of them may be dropped at any time."""

import asyncio
from collections.abc import Iterable

from supervisor.events import Decided, Record
from supervisor.pipeline.sessions import Batch, SessionStore
from supervisor.state.session import Session, fold
from supervisor.store.log import Log
from supervisor.store.removal import tombstones_in
from supervisor.store.rows import Row, decode, encode

MAX_LOADED = 128
ROWS_PER_STEP = 100  # While a session is loaded, other sessions get a turn after this many.


class LoggedSessions(SessionStore):
    """Keeps the most recently used sessions in memory, and commits straight to the log."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.loaded: dict[str, Session] = {}  # The least recently used first.
        self.tombstones = tombstones_in(log)  # Why each session that has left the log did so.

    async def state(self, session: str) -> Session:
        """A session's state, from the log if need be. It is good until the caller's next `await`."""
        state = self.loaded.pop(session, None)
        if state is None:
            state = await self._load(session)
        self.loaded[session] = state
        if len(self.loaded) > MAX_LOADED:
            least_recently_used = next(iter(self.loaded))
            self.unload(least_recently_used)
        return state

    def accepts(self, session: str) -> bool:
        return session not in self.tombstones

    def loaded_state(self, session: str) -> Session:
        return self.loaded[session]

    def next_position(self) -> int:
        return self.log.position + 1

    def commit(self, batch: Batch) -> None:
        self.log.append(batch.rows)

    def unload(self, session: str) -> None:
        self.loaded.pop(session, None)

    def unload_idle(self, *, before: float) -> None:
        """Drop the sessions whose last event is older than `before`."""
        self.loaded = {session: state for session, state in self.loaded.items() if state.time >= before}

    def append_rows(self, rows: Iterable[Row]) -> None:
        """Store rows that were made elsewhere, as by an import. They get their positions here."""
        accepted = [row for row in rows if self.accepts(row.session)]
        placed = [_at_position(row, position) for position, row in enumerate(accepted, self.next_position())]
        self.log.append(placed)
        for session in {row.session for row in placed} & self.loaded.keys():
            state = self.loaded[session]
            for record in self.log.records(session, after=state.position):
                fold(state, record)

    async def _load(self, session: str) -> Session:
        state = Session()
        while True:
            records = self.log.records(session, after=state.position, limit=ROWS_PER_STEP)
            for record in records:
                fold(state, record)
            if len(records) < ROWS_PER_STEP:
                # Another request may have loaded it meanwhile, and there must be only one state.
                return self.loaded.pop(session, state)
            await asyncio.sleep(0)


def _at_position(row: Row, position: int) -> Row:
    if row.kind != Decided.kind:
        return row._replace(position=position)
    # A decision names the position of its subject, which stands right before it.
    decided = decode(row.kind, row.version, row.body).model_copy(update={"saw": position - 1})
    return encode(row.session, Record(position, row.time, row.origin, decided))
