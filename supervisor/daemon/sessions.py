"""The sessions in memory. Each is a fold of its events, so any of them may be dropped at any time."""

import asyncio
import logging
from collections.abc import Iterable, Sequence

from supervisor import __version__
from supervisor.events import SILENCE, Decided, Decision, Event, Origin, Record
from supervisor.gates.decide import decide
from supervisor.state.session import Session, fold
from supervisor.store.log import Log
from supervisor.store.removal import tombstones_in
from supervisor.store.rows import Row, decode, encode

MAX_SESSIONS = 128
LOAD_STEP = 100
logger = logging.getLogger(__name__)


class Sessions:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.live: dict[str, Session] = {}  # The least recently used first.
        self.tombstones = tombstones_in(log)

    async def state(self, session: str) -> Session:
        """Good until the caller's next `await`."""
        state = self.live.pop(session, None) or await self.load(session)
        self.live[session] = state
        if len(self.live) > MAX_SESSIONS:
            del self.live[next(iter(self.live))]
        return state

    async def load(self, session: str) -> Session:
        state = Session()
        while True:
            records = self.log.records(session, after=state.position, most=LOAD_STEP)
            for record in records:
                fold(state, record)
            if len(records) < LOAD_STEP:
                return self.live.pop(session, None) or state
            await asyncio.sleep(0)

    def append(
        self,
        session: str,
        events: Sequence[Event],
        time: float,
        origin: Origin = "live",
        *,
        gated: bool = False,
        id: str | None = None,
        took_us: int | None = None,
    ) -> Decision:
        """Fold and store events, and if `gated`, the verdict on the last one. `id` goes with that one too."""
        if not events or session in self.tombstones:
            return SILENCE
        state, first = self.live[session], self.log.position + 1
        try:
            records = [Record(position, time, origin, event) for position, event in enumerate(events, first)]
            for record in records:
                fold(state, record)
            rows = [encode(session, record) for record in records[:-1]] + [encode(session, records[-1], id, took_us)]
            verdict = decide(state.policy, state, events[-1]) if gated else SILENCE
            if verdict is not SILENCE:
                record = Record(state.position + 1, time, origin, decided(events[-1], state.position, verdict))
                fold(state, record)
                rows.append(encode(session, record))
            self.log.append(rows)
        except BaseException:
            del self.live[session]  # It has taken in what the log has not.
            raise
        for error in verdict.errors:
            logger.error("A gate failed and was skipped: %s", error)
        return verdict

    def append_rows(self, rows: Iterable[Row]) -> None:
        """Store rows that were made elsewhere. They get their positions here."""
        wanted = (row for row in rows if row.session not in self.tombstones)
        placed = [moved(row, position) for position, row in enumerate(wanted, self.log.position + 1)]
        self.log.append(placed)
        for session in {row.session for row in placed}:
            if state := self.live.get(session):
                for record in self.log.records(session, after=state.position):
                    fold(state, record)

    def drop_idle(self, before: float) -> None:
        self.live = {session: state for session, state in self.live.items() if state.time >= before}


def moved(row: Row, position: int) -> Row:
    """A verdict names the position of its event, which stands right before it."""
    if row.kind != Decided.kind:
        return row._replace(position=position)
    verdict = decode(row.kind, row.version, row.body).model_copy(update={"saw": position - 1})
    return encode(row.session, Record(position, row.time, row.origin, verdict))


def decided(event: Event, position: int, verdict: Decision) -> Decided:
    call = getattr(event, "call", "")
    return Decided(agent=event.agent, saw=position, by=__version__, verdict=verdict, call=call)
