"""The sessions of the log's one writer. Each state is a fold of its rows, so any of them may be dropped at any time.

Some work on a state takes as long as the session is large: to load it, or to weigh a thousand changed files. That must
not hold the event loop, and yet nothing may change the state meanwhile. So the session is **held** for it: whoever asks
for its state waits, and all other sessions go on.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from supervisor.events import Decided, Event, FoundCheck, Record
from supervisor.pipeline.sessions import Batch, Conclusion, SessionStore, has_many_changes
from supervisor.state.session import Session, fold
from supervisor.store.log import Log
from supervisor.store.queries import checks_that_passed
from supervisor.store.removal import tombstones_in
from supervisor.store.rows import Row, decode, encode

MAX_LOADED = 128
ROWS_PER_STEP = 100  # Of those that are read or appended at a time.
SECONDS_PER_STEP = 0.006  # Of loading a session. With less, busy sessions leave a long one too little of its 3 seconds.
MAX_THREADS = 8

_threads = ThreadPoolExecutor(MAX_THREADS)  # Of its own, since the loop's may all be probing facts.


class LoggedSessions(SessionStore):
    """Keeps the most recently used sessions in memory, and commits straight to the log."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.loaded: dict[str, Session] = {}  # The least recently used first.
        self.tombstones = tombstones_in(log)  # Why each session that has left the log did so.
        self._holds: dict[str, asyncio.Event] = {}  # By session. Each is set when its hold ends.
        self._loading: set[str] = set()  # Those that are held for that.

    async def state(self, session: str) -> Session:
        """A session's state, from the log if need be. It is good until the caller's next `await`."""
        while session in self._holds:
            await self._holds[session].wait()
        state = self.loaded.pop(session, None)
        if state is None:
            async with self.held(session):
                self._loading.add(session)
                try:
                    state = await self._load(session)
                finally:
                    self._loading.discard(session)
        self.loaded[session] = state
        if len(self.loaded) > MAX_LOADED:
            least_recently_used = next(iter(self.loaded))
            self.unload(least_recently_used)
        return state

    async def consult(self, session: str, question: Callable[[Session], Conclusion]) -> Conclusion:
        """Where the changes are many, a thread does it. Afterwards the session is in memory, as after `state`."""
        state = await self.state(session)
        if not has_many_changes(state):
            return question(state)
        async with self.held(session):
            try:
                conclusion = await asyncio.get_running_loop().run_in_executor(_threads, question, state)
            except asyncio.CancelledError:
                self.unload(session)  # The thread goes on with that state, so nobody else may have it.
                raise
        if self.accepts(session):
            self._catch_up(session, state)
            self.loaded[session] = state
        return conclusion

    @contextlib.asynccontextmanager
    async def held(self, session: str) -> AsyncIterator[None]:
        """Keep everyone else from a session's state."""
        while session in self._holds:
            await self._holds[session].wait()
        self._holds[session] = asyncio.Event()
        try:
            yield
        finally:
            self._holds.pop(session).set()

    async def wait_for_loads(self) -> None:
        """Return once no session is being loaded. A hook may be waiting for that, so other work in steps gives way."""
        while self._loading:
            await self._holds[next(iter(self._loading))].wait()

    def is_in_use(self, session: str) -> bool:
        return session in self.loaded or session in self._holds

    def accepts(self, session: str) -> bool:
        return session not in self.tombstones

    def loaded_state(self, session: str) -> Session:
        return self.loaded[session]

    def next_position(self) -> int:
        return self.log.position + 1

    def commit(self, batch: Batch) -> None:
        self.log.append(batch.rows, batch.let_go)

    def unload(self, session: str) -> None:
        self.loaded.pop(session, None)

    def checks_that_passed(self, roots: Collection[str]) -> list[FoundCheck]:
        """The checks of a whole package that lately passed in one of these folders, in any session."""
        return checks_that_passed(self.log, roots)

    def unload_idle(self, *, before: float) -> None:
        """Drop the sessions whose last event is older than `before`."""
        self.loaded = {session: state for session, state in self.loaded.items() if state.time >= before}

    async def append_in_steps(self, session: str, events: Sequence[Event]) -> None:
        """Log what a slow observer has found, however much that is. A kill may leave only the first of the events."""
        for start in range(0, len(events), ROWS_PER_STEP):
            if start:
                await asyncio.sleep(0)
            state = await self.state(session)
            self.append(session, events[start : start + ROWS_PER_STEP], state.time)

    def append_rows(self, rows: Iterable[Row]) -> None:
        """Store rows that were made elsewhere, as by an import. They get their positions here."""
        placed = placed_from(self.next_position(), (row for row in rows if self.accepts(row.session)))
        self.log.append(placed)
        for session in {row.session for row in placed} & self.loaded.keys():
            if session not in self._holds:  # Its holder catches up.
                self._catch_up(session, self.loaded[session])

    def _catch_up(self, session: str, state: Session) -> None:
        for record in self.log.records(session, after=state.position):
            fold(state, record)

    async def _load(self, session: str) -> Session:
        state = Session()
        step_began = time.monotonic()
        while records := self.log.records(session, after=state.position, limit=ROWS_PER_STEP):
            for record in records:
                fold(state, record)
                if time.monotonic() - step_began > SECONDS_PER_STEP:
                    await asyncio.sleep(0)
                    step_began = time.monotonic()
        return state


def placed_from(first_position: int, rows: Iterable[Row]) -> list[Row]:
    """Give rows that were made elsewhere their positions in this log."""
    return [_at_position(row, position) for position, row in enumerate(rows, first_position)]


def _at_position(row: Row, position: int) -> Row:
    if row.kind != Decided.kind:
        return row._replace(position=position)
    # A decision names the position of its subject, which stands right before it.
    decided = decode(row.kind, row.version, row.body).model_copy(update={"saw": position - 1})
    return encode(row.session, Record(position, row.time, row.origin, decided))
