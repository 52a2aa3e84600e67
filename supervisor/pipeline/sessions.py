"""The pipeline's second and fourth steps: folding events into a session's state, and committing them."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from supervisor.events import Event, Origin, Record
from supervisor.state.session import Session, fold
from supervisor.store.rows import Row, encode


class Batch:
    """Events of one session that are folded one by one, and then committed together or not at all."""

    def __init__(self, session: str, state: Session, *, first_position: int, time: float, origin: Origin) -> None:
        self.session = session
        self.state = state
        self.rows: list[Row] = []
        self._first_position = first_position
        self._time = time
        self._origin = origin

    def fold(self, event: Event, *, id: str | None = None, took_us: int | None = None) -> None:
        """Give an event the next position, let the state take it in, and keep its row for the commit."""
        record = Record(self._first_position + len(self.rows), self._time, self._origin, event)
        fold(self.state, record)
        self.rows.append(encode(self.session, record, id, took_us))


class SessionStore(ABC):
    """Where the pipeline finds a session's state, and where its new rows go."""

    @abstractmethod
    def accepts(self, session: str) -> bool:
        """False for a session that was forgotten, excluded or archived."""

    @abstractmethod
    def loaded_state(self, session: str) -> Session:
        """The state of a session that is in memory."""

    @abstractmethod
    def next_position(self) -> int:
        """The position of the next row. It is known before the commit, since a decision names that of its subject."""

    @abstractmethod
    def commit(self, batch: Batch) -> None:
        """Store all the rows of a batch, or raise and store none."""

    @abstractmethod
    def unload(self, session: str) -> None:
        """Drop a session's state, so that it is folded anew from the log when it is next needed."""

    @contextlib.contextmanager
    def begin(self, session: str, time: float, origin: Origin) -> Iterator[Batch]:
        """Open a batch for a session that is in memory. Do not await before it is committed."""
        state = self.loaded_state(session)
        try:
            yield Batch(session, state, first_position=self.next_position(), time=time, origin=origin)
        except BaseException:
            self.unload(session)  # Its state has taken in what the log has not.
            raise

    def append(
        self, session: str, events: Sequence[Event], time: float, origin: Origin = "live", *, id: str | None = None
    ) -> None:
        """Fold and commit events that no gate decides on. `id` is stored with the last of them."""
        if not events or not self.accepts(session):
            return
        *earlier, last = events
        with self.begin(session, time, origin) as batch:
            for event in earlier:
                batch.fold(event)
            batch.fold(last, id=id)
            self.commit(batch)
